// The input is the text of a program. If it parses, it runs on awkward numbers, with textures of every kind.

#include <fmt/core.h>

#include <bit>
#include <cstring>

#include "models/shader/interpreter.h"
#include "testbench/fuzz/fuzzer.h"
#include "testbench/fuzz/seeds/seeds.h"

namespace dtexl::fuzz {
namespace {

constexpr unsigned quads = 5;

struct Resources {
  Resources() {
    Random random;
    for (std::size_t i = 0; i < 2048; ++i) words.push_back(awkward_word(0, random));
    const Input bytes(reinterpret_cast<const std::uint8_t*>(words.data()), 4 * words.size());
    for (const dtexl_texture& description : seed_textures()) {
      // Each has an allocation of its own, whose ends ASan watches.
      const Input source = bytes.first(dtexl_image_bytes(&description.image));
      MemoryView memory;
      memory.add(0, images.emplace_back(source.begin(), source.end()));
      textures.emplace_back(description, memory);
    }
    bindings.textures = textures;
    bindings.constants = {bytes.last(256), bytes.last(40), bytes.last(3)};
  }

  std::vector<std::uint32_t> words;
  std::vector<Bytes> images;
  std::vector<Texture> textures;
  Bindings bindings;
};

/// An endless loop is legal until it reaches its limit, which takes a second. So all loops together get 40
/// turns, counted in ADDR[7]. Any label of BGNLOOP becomes that of ENDIF. A declaration may come anywhere.
std::string with_short_loops(std::string text) {
  constexpr std::string_view loop = "BGNLOOP";
  constexpr std::string_view guard =
      " SEQ ADDR[7].y, CONST[15][0], CONST[15][0] ADD ADDR[7].x, ADDR[7].x, ADDR[7].y"
      " MUL ADDR[7].y, ADDR[7].x, CONST[15][0].y FLR ADDR[7].y, ADDR[7].y IF ADDR[7].y BRK ENDIF ";
  for (std::size_t at = text.find(loop); at != std::string::npos; at = text.find(loop, at + 1))
    text.insert(at + loop.size(), guard);
  const std::size_t after_stage = text.find_first_of("VFG") + 4;
  return text.insert(after_stage, " DCL ADDR[7] MOV ADDR[7], CONST[15][0].x ");
}

void run(Input input) {
  static const Resources resources;
  static constexpr std::array loop_constants{0.0F, 1.0F / 40};
  Program program = parse_program(as_text(input));
  if (as_text(input).find("BGNLOOP") != std::string_view::npos)
    program = parse_program(with_short_loops(std::string(as_text(input))));

  Bindings bindings = resources.bindings;
  bindings.constants[15] = {reinterpret_cast<const std::uint8_t*>(&loop_constants), sizeof loop_constants};
  Interpreter interpreter;
  interpreter.bind(program, bindings);
  for (const bool logged : {true, false}) {
    for (unsigned i = 0; i < 4 * program.inputs.size(); ++i) {
      if (program.inputs[i / 4].components >> i % 4 & 1) {
        std::memcpy(interpreter.input(i / 4, i % 4).lane, &resources.words[(31 * i + input.size()) % 1024],
                    4 * quads * sizeof(float));
      }
    }
    std::array<QuadMask, quads> live{0xf, 0xf, 0x1, 0x6, 0xf};
    std::array<Work, quads> work;
    WorkLog log;
    logged ? interpreter.run(live, log, work.data()) : interpreter.run(live);
  }

  // What the renderer reads next must exist.
  [[maybe_unused]] volatile float read = 0;
  for (unsigned i = 0; i < 4 * program.outputs.size(); ++i) {
    if (program.stage != Stage::geometry) {
      read = interpreter.output(i / 4, i % 4).lane[0];
    } else if (const unsigned count = interpreter.emitted_count(0); count != 0) {
      read = interpreter.emitted(count - 1, i / 4, i % 4).lane[interpreter.follows_cut(count - 1, 0)];
    }
  }
}

std::vector<Bytes> seeds() {
  std::vector<Bytes> inputs;
  for (const std::string& text : seed_programs()) inputs.emplace_back(text.begin(), text.end());
  return inputs;
}

/// The run of characters around a random one that all are, or all are not, among `set`.
std::string_view random_run(std::string_view text, std::string_view set, bool among, Random& random) {
  const auto belongs = [&](std::size_t i) { return (set.find(text[i]) != std::string_view::npos) == among; };
  std::size_t first = random() % (text.size() + 1);
  while (first < text.size() && !belongs(first)) ++first;
  std::size_t end = first;
  while (first > 0 && belongs(first - 1)) --first;
  while (end < text.size() && belongs(end)) ++end;
  return text.substr(first, end - first);
}

/// Changes a number, or takes a line, an operand or a name from a seed.
void mutate(Bytes& input, Random& random) {
  static const std::vector<std::string> donors = seed_programs();
  struct Piece {
    std::string_view set;
    bool among;
  };
  constexpr std::array<Piece, 4> pieces{
      {{"0123456789", true}, {"\n", false}, {" ,\n", false}, {"ABCDEFGHIJKLMNOPQRSTUVWXYZ_", true}}};
  const std::size_t kind = random() % pieces.size();
  const auto [set, among] = pieces[kind];
  std::string text(as_text(input));
  const std::string_view old = random_run(text, set, among, random);
  const std::string& donor = donors[random() % donors.size()];
  std::string fresh(random_run(random() % 2 != 0 ? donor : text, set, among, random));
  if (kind == 0) fresh = fmt::format("{}", std::bit_cast<std::int32_t>(awkward_word(4, random)));
  if (kind == 1 && random() % 4 != 0) fresh += fmt::format("\n{}", old);
  text.replace(old.data() - text.data(), old.size(), fresh);
  input.assign(text.begin(), text.end());
}

}  // namespace

const Fuzzer tgsi_fuzzer{"tgsi", seeds, mutate, run};

}  // namespace dtexl::fuzz
