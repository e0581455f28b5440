// Compressed textures from an OpenGL ES program to the sampler, against Mesa's own decoders in softpipe.
#include <map>
#include <random>
#include <set>

#include "models/texture/codecs/codecs.h"
#include "platform/workload/open.h"
#include "testbench/system/command_line.h"
#include "testbench/system/compressed_program.h"

namespace dtexl {
namespace {

struct Family {
  std::string name;
  std::vector<std::pair<dtexl_format, int>> formats;  ///< With OpenGL's numbers.
  /// In codes of 8 bits.
  double tolerance;

  friend std::ostream& operator<<(std::ostream& out, const Family& family) { return out << family.name; }
};

Family astc(const std::string& name, dtexl_format first, int number, double tolerance) {
  Family family{name, {}, tolerance};
  for (int i = 0; i < 14; ++i) family.formats.emplace_back(static_cast<dtexl_format>(first + i), number + i);
  return family;
}

const Family families[] = {
    {"Etc",
     {{DTEXL_FORMAT_ETC1, 0x8d64},
      {DTEXL_FORMAT_EAC_R11, 0x9270},
      {DTEXL_FORMAT_EAC_R11_SNORM, 0x9271},
      {DTEXL_FORMAT_EAC_RG11, 0x9272},
      {DTEXL_FORMAT_EAC_RG11_SNORM, 0x9273},
      {DTEXL_FORMAT_ETC2_RGB8, 0x9274},
      {DTEXL_FORMAT_ETC2_RGB8_SRGB, 0x9275},
      {DTEXL_FORMAT_ETC2_RGB8A1, 0x9276},
      {DTEXL_FORMAT_ETC2_RGB8A1_SRGB, 0x9277},
      {DTEXL_FORMAT_ETC2_RGBA8, 0x9278},
      {DTEXL_FORMAT_ETC2_RGBA8_SRGB, 0x9279}},
     0},
    {"S3tc",
     {{DTEXL_FORMAT_DXT1_RGB, 0x83f0},
      {DTEXL_FORMAT_DXT1_RGBA, 0x83f1},
      {DTEXL_FORMAT_DXT3, 0x83f2},
      {DTEXL_FORMAT_DXT5, 0x83f3},
      {DTEXL_FORMAT_DXT1_RGB_SRGB, 0x8c4c},
      {DTEXL_FORMAT_DXT1_RGBA_SRGB, 0x8c4d},
      {DTEXL_FORMAT_DXT3_SRGB, 0x8c4e},
      {DTEXL_FORMAT_DXT5_SRGB, 0x8c4f}},
     0},
    // Mesa rounds towards zero, and interpolates from -128 where the specification has -127.
    {"Rgtc", {{DTEXL_FORMAT_RGTC1, 0x8dbb}, {DTEXL_FORMAT_RGTC2, 0x8dbd}}, 1},
    {"SignedRgtc", {{DTEXL_FORMAT_RGTC1_SNORM, 0x8dbc}, {DTEXL_FORMAT_RGTC2_SNORM, 0x8dbe}}, 2 * 255.0 / 127},
    // Mesa keeps the high byte of a 16-bit value, and astcenc the nearest.
    astc("Astc", DTEXL_FORMAT_ASTC_4X4, 0x93b0, 1),
    astc("AstcSrgb", DTEXL_FORMAT_ASTC_4X4_SRGB, 0x93d0, 0)};

/// Random bits, except where most of them would be no block.
class RandomBlocks {
public:
  explicit RandomBlocks(dtexl_format format)
      : format_(format), random_(format), decoder_(make_decoder(format)) {}

  std::string next() {
    Bytes block(dtexl_texel_bytes(format_));
    const bool may_be_bad = random_() % 8 == 0;
    do std::ranges::generate(block, std::ref(random_));
    while (is_overflowing_etc1(block) || (!may_be_bad && is_bad_astc(block)));
    return {block.begin(), block.end()};
  }

private:
  bool is_overflowing_etc1(const Bytes& block) const {
    return format_ == DTEXL_FORMAT_ETC1 && (block[3] & 2) != 0 &&
           std::any_of(block.begin(), block.begin() + 3,
                       [](int byte) { return ((byte >> 3) + ((byte & 7) ^ 4) - 4) >> 5 != 0; });
  }

  bool is_bad_astc(const Bytes& block) const {
    std::array<std::uint32_t, 144> texels{};
    decoder_(block, texels.data());
    return format_of(format_).name.starts_with("ASTC") && texels[0] == 0xffff00ff;
  }

  dtexl_format format_;
  std::mt19937 random_;
  BlockDecoder decoder_;
};

class CompressedTextures : public CommandLine, public testing::WithParamInterface<Family> {
protected:
  CompressedTextures() {
    std::string file;
    for (const auto& [format, number] : GetParam().formats) {
      const int kinds = format_of(format).name.starts_with("ASTC") ? 4 : 3;  // Only ASTC may be 3D.
      const texture header{number, count++ % kinds, static_cast<int>(dtexl_block_texels(format, 0)),
                           static_cast<int>(dtexl_block_texels(format, 1)),
                           static_cast<int>(dtexl_texel_bytes(format))};
      file.append(reinterpret_cast<const char*>(&header), sizeof header);
      RandomBlocks random(format);
      for (int i = 0; i < texture_levels; ++i) {
        const level size = level_of(&header, i);
        for (int byte = 0; byte < size.layers * size.layer_bytes; byte += header.block_bytes)
          blocks[format] += random.next();
      }
      file += blocks[format];
    }
    folder.write("textures", file);
  }

  void run_under(Words words) const {
    words.insert(words.end(), {DTEXL_COMPRESSED_PROGRAM, std::to_string(count), "textures", "pixels"});
    succeed(words);
  }

  int count = 0;
  std::map<dtexl_format, std::string> blocks;
};

TEST_P(CompressedTextures, EveryTexelOfRandomBlocksIsAsMesaDecodesIt) {
  run_under({"exec", "--no-xvfb", "--"});
  const std::string ours = folder.read("pixels");
  run_under({"exec", "--no-xvfb", "--", "env", "GALLIUM_DRIVER=softpipe"});
  const std::string theirs = folder.read("pixels");
  constexpr std::size_t half_band = std::size_t{4} * band_width * band_height / 2;
  ASSERT_EQ(ours.size(), 2 * half_band * count);
  for (int band = 0; band < count; ++band) {
    const Format& format = format_of(GetParam().formats[band].first);
    int worst = 0;
    std::set<int> reds;
    for (std::size_t i = 2 * half_band * band; i < (2 * band + 1) * half_band; ++i) {
      const auto code = [&](const std::string& pixels) {
        return static_cast<std::uint8_t>(pixels[i]) << 8 | static_cast<std::uint8_t>(pixels[i + half_band]);
      };
      worst = std::max(worst, std::abs(code(ours) - code(theirs)));
      if (i % 4 == 0) reds.insert(code(ours));
    }
    const double slope = format.encoding == Encoding::srgb ? 2.4 / 1.055 : 1;
    EXPECT_LE(worst, GetParam().tolerance * slope * 32767 / 255 + 2) << format.name;
    EXPECT_GT(reds.size(), 100) << format.name;
  }
}

TEST_P(CompressedTextures, ACaptureHoldsTheProgramsOwnBlocks) {
  run_under({"capture", "-o", "a.dtx", "--frames=1-1", "--no-xvfb", "--frame-end=finish", "--"});
  std::map<ResourceId, dtexl_format> formats;
  std::map<dtexl_format, std::string> saved;
  std::size_t bytes = 0;
  open_workload(folder.path() / "a.dtx", {})->prepare(0, [&](const Step& step) {
    if (const auto* image = std::get_if<CreateImage>(&step)) formats[image->id] = image->format;
    const auto* write = std::get_if<WriteImage>(&step);
    if (write == nullptr || !blocks.contains(formats.at(write->id))) return;
    saved[formats.at(write->id)].append(write->data->begin(), write->data->end());
    bytes += write->data->size();
  });
  EXPECT_TRUE(saved == blocks);
  std::string info = succeed({"info", "a.dtx"});
  std::erase(info, ',');
  EXPECT_THAT(info, testing::ContainsRegex("texture bytes +" + std::to_string(bytes) + " "));
}

INSTANTIATE_TEST_SUITE_P(Each, CompressedTextures, testing::ValuesIn(families),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace dtexl
