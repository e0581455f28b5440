#include "platform/virgl/recorder.h"

#include <algorithm>

#include "models/base/error.h"
#include "models/base/memory_image.h"
#include "platform/driver/driver.h"
#include "platform/virgl/backlog.h"
#include "platform/workload/dtx/writer.h"

namespace dtexl {
namespace {

constexpr std::uint64_t memory_bytes = std::uint64_t{16} << 30;
constexpr unsigned tile_px = 32;

/// The backlog is drawn at the first swap past this size, or at once at four times this size.
constexpr std::uint64_t backlog_bytes = std::uint64_t{64} << 20;

/// Contents are saved in pieces of at most this size.
constexpr std::uint64_t piece_bytes = std::uint64_t{4} << 20;

/// Null if the bytes are all zero, as a new resource's already are.
SharedBytes unless_zeros(Bytes bytes) {
  if (std::ranges::all_of(bytes, [](std::uint8_t byte) { return byte == 0; })) return nullptr;
  return std::make_shared<const Bytes>(std::move(bytes));
}

void save_contents(const CreateBuffer& buffer, Driver& driver, CaptureWriter& file) {
  for (std::uint64_t offset = 0; offset < buffer.bytes; offset += piece_bytes) {
    const auto data =
        unless_zeros(driver.read_buffer(buffer.id, offset, std::min(piece_bytes, buffer.bytes - offset)));
    if (data) file.write_setup(WriteBuffer{buffer.id, offset, data});
  }
}

void save_contents(const CreateImage& image, Driver& driver, CaptureWriter& file) {
  const dtexl_image shape = describe_image(image, DTEXL_LAYOUT_LINEAR);
  for (std::uint32_t index = 0; index < image.levels; ++index) {
    const dtexl_level level = dtexl_image_level(&shape, index);
    const std::uint32_t rows = piece_bytes / level.pitch_bytes * dtexl_block_texels(image.format, 1);
    for (std::uint32_t layer = 0; layer < level.layers; ++layer) {
      for (std::uint32_t y = 0; y < level.height; y += rows) {
        const ImageRegion region{index, 0, y, layer, level.width, std::min(rows, level.height - y)};
        const auto data = unless_zeros(driver.read_image(image.id, region));
        if (data) file.write_setup(WriteImage{image.id, region, data});
      }
    }
  }
}

/// Writes the kept frames. A resource from before them joins the set-up just before its first use, when it
/// still holds what it held at their start.
class Take {
public:
  Take(const std::filesystem::path& path, Creations live, Driver& driver)
      : file_(path), unsaved_(std::move(live)), driver_(driver) {}

  /// Call before the driver has the step.
  void add(const Step& step, const Creations& creations) {
    const auto* release = std::get_if<Release>(&step);
    if (release != nullptr && unsaved_.erase(release->id) != 0) return;
    const Effects effects = effects_of(step, creations);
    for (const Parts& parts : effects.needs) save(parts.first.id, true);
    for (const Part& part : effects.erases) save(part.id, !is_one_surface(part.id, creations));
    for (const Part& part : effects.changes) save(part.id, true);
    file_.write(step);
  }

  void end_frame(ResourceId image) {
    save(image, true);
    file_.end_frame(image);
  }

  void commit(bool replace) { file_.commit(replace); }

private:
  void save(ResourceId id, bool with_contents) {
    const auto unsaved = unsaved_.extract(id);
    if (!unsaved) return;
    const Step& creation = unsaved.mapped();
    file_.write_setup(creation);
    if (!with_contents) return;
    if (const auto* buffer = std::get_if<CreateBuffer>(&creation)) save_contents(*buffer, driver_, file_);
    if (const auto* image = std::get_if<CreateImage>(&creation)) save_contents(*image, driver_, file_);
  }

  CaptureWriter file_;
  Creations unsaved_;
  Driver& driver_;
};

void track(Creations& creations, const Step& step) {
  if (const auto* buffer = std::get_if<CreateBuffer>(&step)) creations.emplace(buffer->id, step);
  if (const auto* image = std::get_if<CreateImage>(&step)) creations.emplace(image->id, step);
  if (const auto* program = std::get_if<CreateProgram>(&step)) creations.emplace(program->id, step);
  if (const auto* release = std::get_if<Release>(&step)) creations.erase(release->id);
}

}  // namespace

struct Recorder::State {
  State(std::filesystem::path output, unsigned first, unsigned last, unsigned threads)
      : path(std::move(output)),
        first_frame(first),
        last_frame(last),
        device(memory.bytes(), tile_px, threads) {}

  bool skipping() const { return frame + 1 < first_frame; }

  void catch_up() {
    backlog.drain([&](const Step& step) { driver.apply(step); });
  }

  void start_frame() {
    if (!skipping() || backlog.bytes() > backlog_bytes) catch_up();
    if (frame == first_frame) take.emplace(path, creations, driver);
  }

  std::filesystem::path path;
  unsigned first_frame, last_frame;
  std::uint64_t frame = 0;
  bool replace = false, saved = false;

  MemoryImage memory{memory_bytes};
  RenderDevice device;
  Driver driver{memory.bytes(), {.if_memory_is_full = use_less_memory}, device};
  Creations creations;
  Backlog backlog;
  std::optional<Take> take;
};

Recorder::Recorder(const std::filesystem::path& path, unsigned first_frame, unsigned last_frame,
                   unsigned threads, bool replace) {
  if (first_frame > last_frame) {
    throw InputError("the frames {}-{} run backwards; give the earlier one first", first_frame, last_frame);
  }
  // A bad path must show now, but nothing should lie on disk through the wait for the first frame.
  std::make_unique<CaptureWriter>(path).reset();
  state_ = std::make_unique<State>(path, first_frame, last_frame, threads);
  state_->replace = replace;
  state_->start_frame();
}

Recorder::~Recorder() = default;

void Recorder::apply(const Step& step) {
  State& s = *state_;
  if (s.skipping()) {
    s.backlog.add(step, s.creations);
    if (s.backlog.bytes() > 4 * backlog_bytes) s.catch_up();
  } else {
    if (s.take) s.take->add(step, s.creations);
    s.driver.apply(step);
  }
  track(s.creations, step);
}

Bytes Recorder::read_buffer(ResourceId id, std::uint64_t offset, std::uint64_t bytes) {
  state_->catch_up();
  return state_->driver.read_buffer(id, offset, bytes);
}

Bytes Recorder::read_image(ResourceId id, ImageRegion region) {
  state_->catch_up();
  return state_->driver.read_image(id, region);
}

std::optional<Bytes> Recorder::present(ResourceId image, ImageRegion region) {
  State& s = *state_;
  std::optional<Bytes> pixels;
  if (s.skipping()) {
    s.backlog.swap(image, s.creations);
  } else {
    // Drawing the kept frames too means that one which cannot be drawn is never saved.
    pixels = s.driver.read_image(image, region);
  }
  if (s.take) s.take->end_frame(image);
  if (s.take && s.frame == s.last_frame) {
    s.take->commit(s.replace);
    s.take.reset();
    s.saved = true;
  }
  ++s.frame;
  s.start_frame();
  return pixels;
}

bool Recorder::finished() const { return state_->saved; }

void Recorder::finish() {
  State& s = *state_;
  if (s.saved) return;
  s.take.reset();
  throw InputError("the program ended after drawing {} frame{}, so frames {}-{} were not saved; {}", s.frame,
                   s.frame == 1 ? "" : "s", s.first_frame, s.last_frame,
                   s.frame == 0 ? "check that it draws with OpenGL in a window"
                                : fmt::format("choose frames within 0-{}", s.frame - 1));
}

}  // namespace dtexl
