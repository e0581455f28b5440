#pragma once

#include <map>
#include <variant>

#include "platform/virgl/protocol.h"
#include "platform/virgl/words.h"

namespace dtexl::virgl {

/// The things of several types that a program has numbered. Every use checks the number and the type.
template <class... Types>
class Handles {
public:
  using Value = std::variant<Types...>;

  /// `noun` names these things in errors.
  explicit Handles(std::string_view noun) : noun_(noun) {}

  void add(std::uint32_t handle, Value&& value) {
    at_most(values_.size() + 1, max_handles, "the number of handles in use");
    if (handle == 0 || !values_.try_emplace(handle, std::move(value)).second)
      throw InputError("{} {} cannot be created: the number is 0 or in use", noun_, handle);
  }

  void remove(std::uint32_t handle) {
    at(handle);
    values_.erase(handle);
  }

  Value& at(std::uint32_t handle) {
    const auto found = values_.find(handle);
    if (found == values_.end()) throw InputError("there is no {} {}", noun_, handle);
    return found->second;
  }

  template <class T>
  T& get(std::uint32_t handle) {
    T* value = std::get_if<T>(&at(handle));
    if (!value) throw InputError("{} {} is of the wrong type", noun_, handle);
    return *value;
  }

  /// Handle 0 unbinds, and gives an empty value.
  template <class T>
  T get_or_none(std::uint32_t handle) {
    return handle ? get<T>(handle) : T{};
  }

private:
  std::string_view noun_;
  std::map<std::uint32_t, Value> values_;
};

}  // namespace dtexl::virgl
