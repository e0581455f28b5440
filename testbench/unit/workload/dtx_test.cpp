#include <gmock/gmock.h>
#include <rapidcheck.h>
#include <xxhash.h>

#include <cstring>
#include <random>
#include <set>

#include "models/base/error.h"
#include "platform/workload/dtx/container.h"
#include "platform/workload/dtx/reader.h"
#include "platform/workload/dtx/writer.h"
#include "platform/workload/open.h"
#include "platform/workload/step_hash.h"
#include "testbench/support/scratch_folder.h"

namespace dtexl {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::size_t header_bytes = 56;

Bytes noise(std::size_t size, unsigned seed) {
  std::mt19937 random(seed);
  Bytes bytes(size);
  for (std::uint8_t& byte : bytes) byte = random();
  return bytes;
}

/// Every byte is set, so that a field that the format leaves out cannot go unnoticed.
template <class T>
T filled(unsigned seed) {
  T value;
  std::memcpy(&value, noise(sizeof value, seed).data(), sizeof value);
  if constexpr (requires { value.reserved; }) std::memset(&value.reserved, 0, sizeof value.reserved);
  if constexpr (requires { value.fraction_bits; })
    value.fraction_bits = 0;  // the machine's, not a workload's
  return value;
}

Pass busy_pass() {
  const TextureBinding texture{3, DTEXL_FORMAT_BGRA8, filled<dtexl_view>(1), filled<dtexl_sampler>(2)};
  const Draw draw{filled<dtexl_assembly>(3),
                  {4, 5},
                  {{{6, 7}, filled<dtexl_attribute_format>(4)}},
                  {8, share_bytes(noise(16, 5)), {texture}},
                  {9, nullptr, {{}, texture}},
                  {filled<dtexl_raster_state>(6), filled<dtexl_test_state>(7), filled<dtexl_blend_state>(8)},
                  {10, 1ULL << 63}};
  return {11,
          12,
          {{13, DTEXL_FORMAT_RGBX8, filled<dtexl_attachment_use>(9)}},
          {14, DTEXL_FORMAT_Z16, filled<dtexl_attachment_use>(10)},
          {draw, {}}};
}

std::vector<Step> each_kind_of_step() {
  return {CreateBuffer{2, 1ULL << 40},
          CreateImage{3, DTEXL_IMAGE_CUBE, DTEXL_FORMAT_RGBA16F, 4, 5, 6, 7, true},
          CreateProgram{4, "FRAG\nEND\n"},
          WriteBuffer{2, 300, share_bytes(noise(20, 11))},
          WriteImage{3, {1, 2, 3, 4, 5, 6, 7}, share_bytes(noise(9, 12))},
          busy_pass(),
          Release{4}};
}

/// A step's memory, found without the field lists that are under test. Structs that have padding or pointers
/// are taken apart; those of the job format have neither.
struct Dump {
  explicit Dump(const Step& step) {
    all(step.index());
    std::visit([this](const auto& alternative) { add(alternative); }, step);
  }

  void all(const auto&... values) { (add(values), ...); }

  template <class T>
  void add(const T& value) {
    if constexpr (std::is_trivially_copyable_v<T>) {
      bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
    } else {
      all(value.size());
      for (const auto& element : value) add(element);
    }
  }

  void add(const SharedBytes& data) { all(data != nullptr, data ? *data : Bytes{}); }
  void add(const BufferSlice& s) { all(s.buffer, s.offset); }
  void add(const Attribute& s) { all(s.data, s.format); }
  void add(const StageBinding& s) { all(s.program, s.constants, s.textures, s.uniform_buffers); }
  void add(const BufferRange& s) { all(s.buffer, s.offset, s.bytes); }
  void add(const StreamBuffer& s) { all(s.data, s.position, s.stride); }
  void add(const Draw& s) {
    all(s.assembly, s.indices, s.attributes, s.vertex, s.fragment, s.state, s.query);
    all(s.generated_query, s.streamed_query, s.geometry, s.stream_buffers, s.stream_outputs, s.layered,
        s.layer);
  }
  void add(const CreateBuffer& s) { all(s.id, s.bytes); }
  void add(const CreateImage& s) {
    all(s.id, s.kind, s.format, s.width, s.height, s.layers, s.levels, s.display);
  }
  void add(const CreateProgram& s) { all(s.id, s.tgsi); }
  void add(const WriteBuffer& s) { all(s.id, s.offset, s.data); }
  void add(const WriteImage& s) { all(s.id, s.region, s.data); }
  void add(const Pass& s) { all(s.width, s.height, s.color, s.depth, s.draws); }

  std::string bytes;
};

std::vector<Step> play_all(Workload& capture) {
  std::vector<Step> steps;
  const StepSink keep = [&](const Step& step) { steps.push_back(step); };
  capture.prepare(0, keep);
  for (unsigned frame = 0; frame < *capture.info().frame_count; ++frame) capture.play(frame, keep);
  return steps;
}

/// Empty if the whole file plays.
std::string refusal(const std::filesystem::path& path) {
  try {
    play_all(*open_capture(path));
  } catch (const InputError& error) {
    return error.what();
  }
  return "";
}

class Dtx : public testing::Test {
protected:
  /// Each frame has the same steps, and is shown in image 1.
  std::string save(const std::vector<Step>& frame_steps, unsigned frames = 1,
                   const std::vector<Step>& setup = {}) {
    CaptureWriter writer(path);
    writer.write_setup(CreateImage{.id = 1, .width = 64, .height = 48});
    for (const Step& step : setup) writer.write_setup(step);
    for (unsigned frame = 0; frame < frames; ++frame) {
      for (const Step& step : frame_steps) writer.write(step);
      writer.end_frame(1);
    }
    writer.commit();
    return read_text(path);
  }

  /// A file with right checksums round any stream of records.
  void save_stream(const Bytes& stream, CaptureHeader header = {.frames = 1}) {
    ContainerWriter writer(path);
    writer.write(stream);
    writer.commit(header);
  }

  std::string refusal_of(const std::string& file) {
    remove(folder.path() / "bad.dtx");  // truncating a file can wait for the disk
    return refusal(folder.write("bad.dtx", file));
  }

  ScratchFolder folder;
  std::filesystem::path path = folder.path() / "game.dtx";
};

TEST_F(Dtx, EveryFieldOfEveryStepComesBack) {
  const std::vector<Step> written = each_kind_of_step();
  save(written);
  const std::vector<Step> read = play_all(*open_capture(path));
  ASSERT_EQ(read.size(), written.size() + 1);
  for (std::size_t i = 0; i < written.size(); ++i) {
    EXPECT_EQ(Dump(written[i]).bytes, Dump(read[i + 1]).bytes) << "step " << i;
  }
}

TEST(StepHash, TellsStepsApartByKindFieldListAndData) {
  Pass one_draw_fewer = busy_pass(), other_state = busy_pass();
  one_draw_fewer.draws.pop_back();
  other_state.draws[0].state.blend.logic_op ^= 1;
  std::vector<Step> steps = each_kind_of_step();
  steps.insert(steps.end(), {one_draw_fewer, other_state, Release{5}, CreateProgram{4, "VERT\nEND\n"},
                             WriteBuffer{2, 300, share_bytes(noise(20, 12))}});
  std::set<std::string> hashes;
  for (const Step& step : steps) {
    StepHash hash;
    hash.add(step);
    hashes.insert(hash.hex());
  }
  EXPECT_EQ(hashes.size(), steps.size());
}

TEST_F(Dtx, ReadsAVersionOneStreamWrittenByHand) {
  save_stream({3, 7, 0,    0x81, 0x08, 0x80, 0x02, 2, 1, 1, 1,  // image 7: RGBA8, 256x2, a display
               0,                                               // end of the set-up
               6, 9, 0xac, 0x02, 3,    'h',  'i',               // 2 bytes to buffer 9, at 300
               1, 7},                                           // the frame is in image 7
              {.version = 1, .frames = 1});
  const std::vector<Step> steps = play_all(*open_capture(path));
  ASSERT_EQ(steps.size(), 2);
  EXPECT_THAT(std::get<CreateImage>(steps[0]),
              testing::FieldsAre(7, DTEXL_IMAGE_2D, DTEXL_FORMAT_RGBA8, 256, 2, 1, 1, true));
  EXPECT_THAT(std::get<WriteBuffer>(steps[1]),
              testing::FieldsAre(9, 300, testing::Pointee(ElementsAre('h', 'i'))));
}

TEST_F(Dtx, OpensAsAWorkloadFromItsHeaderAlone) {
  std::string file = save(each_kind_of_step(), 3);
  std::fill(file.begin() + header_bytes, file.end(), 0);
  const auto capture = open_workload(folder.write("game.dtx", file), {});
  EXPECT_THAT(capture->info(),
              testing::FieldsAre("game", testing::SizeIs(32), 64, 48, 3, 3, testing::IsEmpty()));
}

TEST_F(Dtx, PreparingALaterFramePlaysTheSetUpAndTheFramesBefore) {
  CaptureWriter writer(path);
  for (ResourceId id = 1; id <= 3; ++id) {
    writer.write_setup(CreateImage{.id = id});
    writer.write(CreateImage{.id = 10 + id});
    writer.end_frame(id);
  }
  writer.commit();

  std::vector<ResourceId> created;
  const StepSink note = [&](const Step& step) { created.push_back(std::get<CreateImage>(step).id); };
  const auto capture = open_capture(path);
  capture->prepare(2, note);
  EXPECT_THAT(created, ElementsAre(1, 2, 3, 11, 12));
  EXPECT_EQ(capture->play(2, note), 3);
  EXPECT_EQ(created.back(), 13);
  EXPECT_THAT([&] { capture->play(3, note); },
              testing::ThrowsMessage<InputError>(HasSubstr("choose from 0-2")));
}

TEST_F(Dtx, TheSameStepsGiveTheSameBytesAndOthersAnotherHash) {
  const std::string first = save(each_kind_of_step());
  const std::string hash = open_capture(path)->info().hash;
  EXPECT_EQ(open_capture(folder.write("renamed.dtx", first))->info().hash, hash);
  EXPECT_EQ(save(each_kind_of_step()), first);

  std::vector<Step> changed = each_kind_of_step();
  std::get<Pass>(changed[5]).draws[0].state.blend.logic_op ^= 1;
  save(changed);
  EXPECT_NE(open_capture(path)->info().hash, hash);
}

TEST_F(Dtx, DataThatComesAgainIsStoredOnce) {
  constexpr std::size_t upload_bytes = 9'000'000;
  const WriteBuffer upload{2, 0, share_bytes(noise(upload_bytes, 1))};
  Pass pass = busy_pass();
  pass.draws.resize(200, pass.draws[0]);
  EXPECT_LT(save({upload, pass}, 9, {upload}).size(), upload_bytes * 1.01);
  const std::vector<Step> steps = play_all(*open_capture(path));
  EXPECT_TRUE(*std::get<WriteBuffer>(steps.at(18)).data == *upload.data);
}

TEST_F(Dtx, TheWindowFollowsTheSetUpAndNotTheNumberOfFrames) {
  // RFC 8878, 3.1.1.1.2: the sixth byte of a frame holds the window's power of two, less 10, in its top bits.
  const auto window_mib = [](const std::string& file) {
    return 1 << (10 + (static_cast<std::uint8_t>(file.at(56 + 5)) >> 3) - 20);
  };
  const auto upload = [](std::size_t bytes) { return WriteBuffer{2, 0, share_bytes(Bytes(bytes))}; };
  EXPECT_EQ(window_mib(save({upload(600'000)}, 5)), 2);
  EXPECT_EQ(window_mib(save({upload(600'000)}, 50)), 2);
  EXPECT_EQ(window_mib(save({upload(600'000)}, 5, {upload(7'000'000)})), 8);
  EXPECT_EQ(window_mib(save({}, 1, {upload(40'000'000), upload(50'000'000), upload(7)})), 64);
  const std::vector<Step> steps = play_all(*open_capture(path));
  ASSERT_EQ(steps.size(), 4);
  EXPECT_EQ(std::get<WriteBuffer>(steps[1]).data->size(), 40'000'000);
  EXPECT_EQ(std::get<WriteBuffer>(steps[3]).data->size(), 7);
}

TEST_F(Dtx, AnUnfinishedFileLeavesNothingAndKeepsTheOldOne) {
  const std::string old = save({});
  {
    CaptureWriter writer(path);
    writer.write(busy_pass());
    EXPECT_THROW(writer.commit(), std::logic_error);
    EXPECT_THROW(writer.end_frame(1), InputError);
  }
  EXPECT_THAT(folder.names(), ElementsAre("game.dtx"));
  EXPECT_EQ(read_text(path), old);
}

TEST_F(Dtx, TheWriterRefusesBadPathsAndWhatCouldNotBeRead) {
  EXPECT_THAT([&] { CaptureWriter{folder.path() / "no/game.dtx"}; },
              testing::ThrowsMessage<InputError>(HasSubstr("no/game.dtx")));
  EXPECT_THROW(CaptureWriter{folder.path()}, InputError);
  EXPECT_THROW(save({Pass{.color = std::vector<Attachment>(9)}}), InputError);
  EXPECT_THAT(folder.names(), ElementsAre());
}

TEST_F(Dtx, ForeignMissingAndNewerFilesAreNamedAsSuch) {
  EXPECT_THAT(refusal(path), HasSubstr("game.dtx: cannot read"));
  EXPECT_THAT(refusal_of(""), HasSubstr("not a capture"));
  EXPECT_THAT(refusal_of(std::string(100, 'x')), HasSubstr("not a capture"));
  EXPECT_THAT(refusal_of(save({}) + "x"), HasSubstr("too long"));
  save_stream({0, 1, 1}, {.version = capture_version + 1, .frames = 1});
  EXPECT_THAT(refusal(path), HasSubstr("newer"));
}

TEST_F(Dtx, EveryTruncationAndEveryDamagedByteIsRefused) {
  const std::string file = save({CreateProgram{4, "FRAG\nEND\n"}}, 2);
  for (std::size_t i = 8; i < file.size(); ++i) {
    ASSERT_THAT(refusal_of(file.substr(0, i)), HasSubstr("cut short")) << i;
    std::string damaged = file;
    damaged[i] ^= 1 << i % 8;
    ASSERT_THAT(refusal_of(damaged), HasSubstr("damaged")) << i;
  }
}

TEST_F(Dtx, MalformedRecordsAreRefused) {
  const std::vector<std::pair<Bytes, std::string>> cases{
      {{99}, "tag 99"},
      {{0, 0}, "tag 0"},
      {{0}, "ends early"},
      {{0, 1, 1, 1}, "follows its last frame"},
      {{3, 1, 6}, "is 6"},
      {{3, 1, 0, 5}, "format"},
      {{5, 0x80, 0x80, 0x80, 0x80, 0x10}, "is 4294967296"},
      {Bytes(11, 0xff), "64 bits"},
      {{6, 1, 0, 0xff, 0xff, 0xff, 0xff, 0x7f}, "allows 536870912"},
      {{6, 1, 0, 0xff, 0xff, 0xff, 0x7f}, "ends early"},
      {{8, 1, 1, 9}, "9 colour targets"}};
  for (const auto& [stream, complaint] : cases) {
    save_stream(stream);
    EXPECT_THAT(refusal(path), HasSubstr(complaint));
  }
}

using Edits = std::vector<std::pair<std::uint16_t, std::uint8_t>>;

void repair_checksum(std::string& file, std::size_t start, std::size_t end) {
  const std::uint64_t checksum = XXH64(&file[start], end - 8 - start, start);
  for (unsigned i = 0; i < 8; ++i) file[end - 8 + i] = static_cast<char>(checksum >> 8 * i);
}

TEST_F(Dtx, DamageBehindRepairedChecksumsIsRefusedOrHarmless) {
  const std::string file = save(each_kind_of_step(), 2);
  const auto content_of = [](const std::filesystem::path& capture) {
    StepHash hash;
    for (const Step& step : play_all(*open_capture(capture))) hash.add(step);
    return hash.hex();
  };
  EXPECT_TRUE(rc::check([&](const Edits& edits) {
    std::string damaged = file;
    for (const auto& [at, value] : edits) damaged[at % file.size()] = static_cast<char>(value);
    repair_checksum(damaged, 0, header_bytes);
    repair_checksum(damaged, header_bytes, file.size());
    const std::string complaint = refusal_of(damaged);
    RC_ASSERT(complaint.find("checksum") == std::string::npos);
    if (complaint.empty()) RC_ASSERT(content_of(folder.path() / "bad.dtx") == content_of(path));
  }));
}

TEST_F(Dtx, DamagedRecordsUnderARightHashPlayOrAreRefused) {
  save(each_kind_of_step());
  ContainerReader reader(path);
  const auto whole = reader.read(SIZE_MAX);
  const Bytes stream(whole.begin(), whole.end());
  unsigned refused = 0;
  EXPECT_TRUE(rc::check([&](const Edits& edits) {
    Bytes damaged = stream;
    for (const auto& [at, value] : edits) damaged[at % stream.size()] = value;
    save_stream(damaged);
    const std::string complaint = refusal(path);
    refused += !complaint.empty();
    RC_ASSERT(complaint.empty() || complaint.find("game.dtx is damaged in") != std::string::npos);
  }));
  EXPECT_GT(refused, 0);
}

}  // namespace
}  // namespace dtexl
