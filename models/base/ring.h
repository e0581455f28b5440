#pragma once

#include <bit>
#include <cstddef>
#include <vector>

namespace dtexl {

/// A first-in, first-out queue that stops allocating once it has reached its working size.
template <class T>
class Ring {
public:
  explicit Ring(std::size_t capacity = 4) : items_(std::bit_ceil(capacity)), mask_(items_.size() - 1) {}

  bool empty() const { return head_ == tail_; }
  std::size_t size() const { return tail_ - head_; }
  T& front() { return items_[head_ & mask_]; }
  const T& front() const { return items_[head_ & mask_]; }
  void pop() { ++head_; }

  void push(const T& item) {
    if (size() > mask_) [[unlikely]] {
      grow();
    }
    items_[tail_++ & mask_] = item;
  }

private:
  [[gnu::noinline]] void grow() {
    // Both halves are copies, so every item is at its place under the wider mask.
    const std::vector<T> half = items_;
    items_.insert(items_.end(), half.begin(), half.end());
    mask_ = items_.size() - 1;
  }

  std::vector<T> items_;
  std::size_t mask_;
  std::size_t head_ = 0;
  std::size_t tail_ = 0;
};

}  // namespace dtexl
