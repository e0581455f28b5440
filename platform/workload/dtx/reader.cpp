#include "platform/workload/dtx/reader.h"

#include <bit>
#include <limits>
#include <stdexcept>

#include "models/texture/format.h"
#include "platform/workload/dtx/container.h"
#include "platform/workload/step_fields.h"

namespace dtexl {
namespace {

/// Containers grow as their elements arrive, so a false count cannot claim memory.
class Decoder : public FieldWalker<Decoder> {
public:
  explicit Decoder(const std::filesystem::path& path) : file_(path) {}

  ContainerReader& file() { return file_; }
  std::uint32_t version() const { return file_.header().version; }

  std::uint64_t start_record() {
    record_bytes_ = 0;
    return number();
  }

  template <std::size_t index = 0>
  Step step(std::uint64_t tag) {
    if constexpr (index == std::variant_size_v<Step>) {
      throw InputError("a record has the unexpected tag {}", tag);
    } else {
      if (tag != RecordTag::first_step + index) return step<index + 1>(tag);
      std::variant_alternative_t<index, Step> alternative;
      (*this)(alternative);
      return alternative;
    }
  }

  void list(auto& elements, std::size_t limit, std::string_view what) {
    const std::uint64_t count = number();
    check_limit(count, limit, what);
    for (std::uint64_t i = 0; i < count; ++i) (*this)(elements.emplace_back());
  }

  template <std::unsigned_integral T>
  void scalar(T& value) {
    value = static_cast<T>(number(std::numeric_limits<T>::max()));
  }

  void scalar(std::int32_t& value) { value = static_cast<std::int32_t>(number(UINT32_MAX)); }
  void scalar(dtexl_image_kind& kind) { kind = static_cast<dtexl_image_kind>(number(DTEXL_IMAGE_2D_ARRAY)); }

  void scalar(dtexl_format& format) {
    const auto id = static_cast<unsigned>(number(UINT16_MAX));
    format = id == DTEXL_FORMAT_NONE ? DTEXL_FORMAT_NONE : format_of(id).id;
  }

  void scalar(float& value) {
    std::uint32_t bits = 0;
    for (unsigned i = 0; i < 4; ++i) bits |= std::uint32_t{byte()} << 8 * i;
    value = std::bit_cast<float>(bits);
  }

  void scalar(std::string& text) { text = run<std::string>(number()); }

  void scalar(SharedBytes& data) {
    const std::uint64_t size = number();
    data = size == 0 ? nullptr : std::make_shared<const Bytes>(run<Bytes>(size - 1));
  }

private:
  void charge(std::uint64_t bytes) {
    check_limit(bytes, max_record_bytes, "bytes");
    check_limit(record_bytes_ += bytes, max_record_bytes, "bytes");
  }

  std::uint8_t byte() {
    charge(1);
    return file_.read(1)[0];
  }

  std::uint64_t number(std::uint64_t most = UINT64_MAX) {
    std::uint64_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
      const std::uint64_t next = byte();
      if (shift == 63 && next > 1) throw InputError("a number has more than 64 bits");
      value |= (next & 0x7f) << shift;
      if (next < 0x80) break;
    }
    if (value > most) throw InputError("a field is {}, and can be at most {}", value, most);
    return value;
  }

  template <class Container>
  Container run(std::uint64_t size) {
    charge(size);
    Container bytes;
    bytes.reserve(std::min<std::uint64_t>(size, 4 << 20));
    while (bytes.size() < size) {
      const auto piece = file_.read(size - bytes.size());
      bytes.insert(bytes.end(), piece.begin(), piece.end());
    }
    return bytes;
  }

  ContainerReader file_;
  std::uint64_t record_bytes_ = 0;
};

class Capture : public Workload {
public:
  explicit Capture(const std::filesystem::path& path) : path_(path), header_(open()->file().header()) {
    info_ = {.name = path.stem().string(),
             .width = header_.width,
             .height = header_.height,
             .frame_count = header_.frames,
             .default_frames = header_.frames};
    for (const std::uint8_t byte : header_.content_hash) info_.hash += fmt::format("{:02x}", byte);
  }

  const WorkloadInfo& info() const override { return info_; }

  void prepare(unsigned first_frame, const StepSink& sink) override {
    check_frame(first_frame);
    // Opened only now, so that processes forked in the meantime do not share a place in the file.
    decoder_ = open();
    if (decoder_->file().header() != header_)
      throw InputError("{} changed while it was in use", path_.string());
    next_frame_ = 0;
    play_until(RecordTag::end_of_setup, "the set-up", sink);
    while (next_frame_ < first_frame) play(next_frame_, sink);
  }

  ResourceId play(unsigned frame, const StepSink& sink) override {
    check_frame(frame);
    if (!decoder_ || frame != next_frame_)
      throw std::logic_error("a capture's frames play in order, after prepare");
    const std::string place = fmt::format("frame {}", frame);
    play_until(RecordTag::end_of_frame, place, sink);
    ResourceId image = 0;
    decode(place, [&] {
      (*decoder_)(image);
      if (++next_frame_ == header_.frames) decoder_->file().expect_end();
    });
    return image;
  }

private:
  std::unique_ptr<Decoder> open() const {
    try {
      return std::make_unique<Decoder>(path_);
    } catch (const InputError& error) {
      throw InputError("{}: {}", path_.string(), error.what());
    }
  }

  void check_frame(unsigned frame) const {
    if (frame < header_.frames) return;
    throw InputError("{} has no frame {}; choose from 0-{}", path_.string(), frame, header_.frames - 1);
  }

  void decode(std::string_view place, auto&& action) const {
    try {
      action();
    } catch (const Error& error) {
      throw InputError("{} is damaged in {}: {}; copy or capture it again", path_.string(), place,
                       error.what());
    }
  }

  void play_until(std::uint64_t end_tag, std::string_view place, const StepSink& sink) {
    while (true) {
      std::optional<Step> step;
      decode(place, [&] {
        if (const std::uint64_t tag = decoder_->start_record(); tag != end_tag) step = decoder_->step(tag);
      });
      if (!step) return;
      try {
        sink(*step);
      } catch (const InputError& error) {
        throw InputError("{}, {}: {}", path_.string(), place, error.what());
      }
    }
  }

  std::filesystem::path path_;
  CaptureHeader header_;
  WorkloadInfo info_;
  std::unique_ptr<Decoder> decoder_;
  unsigned next_frame_ = 0;
};

}  // namespace

std::unique_ptr<Workload> open_capture(const std::filesystem::path& path) {
  return std::make_unique<Capture>(path);
}

}  // namespace dtexl
