#include "testbench/fuzz/seeds/seeds.h"
#include "testbench/unit/virgl/fake_mesa.h"

namespace dtexl::fuzz {
namespace {

using namespace virgl;

constexpr std::uint32_t dxt1 = 105, astc_8x5 = 284, r32ui = 193, r32i = 197, z32f_s8 = 126;

void greeting_and_contexts(FakeMesa& m) {
  m.send({4, 8, 0x78});
  for (const std::uint32_t request : {1, 9, 10}) m.request(request, {});
  m.request(11, {2});
  m.clear(7);
  m.draw();
  for (const std::uint32_t command : {29, 28, 30}) m.command(command, {1});
  m.request(7, {m.buffer(8, 1 << 17), 1});
  m.command(3, {4});
  m.request(3, {m.vertices});
  m.swap();
}

void state(FakeMesa& m) {
  m.bind(1, Message{1, 3} + Message(8, 1 | 3 << 4 | 19 << 9 | 1 << 17 | 9 << 22 | 15 << 27));
  m.bind(2, {1 << 1 | 1 << 14 | 1 << 20 | 1 << 22 | 1 << 29, word(2), 0, 1 << 24, word(1), 0, word(1), 0});
  m.bind(3, {1 | 2 | 3 << 2, 1 | 7 << 1 | 3 << 7 | 0xffff << 13, 0, 0});
  m.command(13, {0x0102});
  m.command(14, Message(4, word(0.5F)));
  m.command(15, {0, 0, 3 | 3 << 16});
  m.command(22, Message(32, 0xaaaaaaaa));
  m.command(23, Message(32, word(1)));
  m.draw();
  m.clear(7);
}

void indices(FakeMesa& m) {
  const std::uint32_t buffer = m.buffer(16);
  m.command(9, {buffer, 0, 0, 0, 0, 0, 0, 0, 8, 1, 1, 1 << 16, 2 | 3 << 16});
  m.command(11, {buffer, 2, 0});
  m.bind(5, {0, 0, 0, 29, 4, 1, 0, rgba8});
  m.draw(red, 0, 1);
  m.command(17, {buffer, 0, 8, 0, 0, buffer, 0, 0, 0, 0, 8, 1, 1});
  m.put_rectangle(0, 0, 1);
  m.command(8, {0, 6, 4, 1, 2, 1, 0, 1, 3, 0, ~0U, 0});
}

void uniforms_and_buffer_texture(FakeMesa& m) {
  const std::uint32_t buffer = m.buffer(64);
  m.command(31, {m.shader(1,
                          "FRAG DCL OUT[0], COLOR DCL SAMP[0] DCL CONST[1][0] "
                          "TXF OUT[0], CONST[1][0], SAMP[0], BUFFER END"),
                 1});
  m.command(27, {1, 1, 16, 32, buffer});
  m.command(10, {1, 0, m.object(6, {buffer, r32ui, 0, 0, 03210})});
  m.draw();
  m.put_buffer(buffer, 16, {1, 2, 3, 4});
  m.draw();
}

void streams_and_queries(FakeMesa& m) {
  const std::string text = "VERT DCL IN[0] DCL OUT[0], POSITION MOV OUT[0], IN[0] END   ";
  const Message header{0, static_cast<std::uint32_t>(text.size()), 0, 1, 2, 0, 0, 0, 2 << 10, 0};
  m.command(31, {m.object(4, header + to_words(*share_bytes(text))), 0});
  const std::uint32_t buffer = m.buffer(64), answer = m.buffer(16);
  m.command(25, {0, m.object(10, {buffer, 0, 64})});
  for (const std::uint32_t type : {0, 6}) {
    const std::uint32_t query = m.object(9, {type, 0, answer});
    m.command(19, {query});
    m.draw();
    m.command(20, {query});
    m.command(21, {query, 1});
    m.command(26, {query, 0, 0});
  }
  m.read(answer, {.width = 16}, 1);
  m.command(6, {8, 0, buffer});
  m.draw();
}

void layers(FakeMesa& m) {
  const std::uint32_t color = m.image(rgba8, 4, 4, {.target = 7, .layers = 3});
  const std::uint32_t depth = m.image(z16, 4, 4, {.target = 4, .layers = 6});
  m.command(5, {1, m.object(8, {depth, z16, 0, 1 << 16}), m.object(8, {color, rgba8, 0, 2 << 16})});
  m.clear(5);
  m.command(31, {m.shader(2, seed_geometry_program()), 2});
  m.draw();
  m.read(color, {.layer = 1});
}

void texture(FakeMesa& m, std::uint32_t format, const ImageRegion& block, std::uint32_t block_words) {
  const std::uint32_t image = m.image(format, 16, 10, {.last_level = 1});
  m.put(image, block, Message(block_words, 0x12345678));
  m.command(17, {image, 1, 0, 0, 0, image, 0, 0, 0, 0, block.width, block.height, 1});
  m.sample(m.window);
  m.command(10, {1, 0, m.object(6, {image, format, 0, 1 << 8, 03210})});
  m.draw();
  m.request(4, FakeMesa::transfer(image, block, 0, 4 * block_words));
}

void blit(FakeMesa& m, std::uint32_t to, std::uint32_t from, std::uint32_t flags, FakeMesa::Shape shape) {
  const auto box = [&](std::uint32_t format, std::uint32_t side) {
    return Message{m.image(format, 4, 4, shape), 0, format, 0, 0, 0, side, side, shape.depth};
  };
  const Message target = box(to, 4);
  m.command(16, Message{flags, 0, 3 | 3 << 16} + target + box(from, 2));
}

}  // namespace

std::vector<Bytes> seed_streams() {
  std::vector<Bytes> streams;
  const auto add = [&](const auto& speak) {
    FakeMesa mesa;
    speak(mesa);
    streams.push_back(mesa.sent);
  };
  for (const auto speak :
       {greeting_and_contexts, state, indices, uniforms_and_buffer_texture, streams_and_queries, layers})
    add(speak);
  add([](FakeMesa& m) { texture(m, r32i, {.width = 2, .height = 2}, 4); });
  add([](FakeMesa& m) { texture(m, dxt1, {.width = 4, .height = 4}, 2); });
  add([](FakeMesa& m) { texture(m, astc_8x5, {.width = 8, .height = 5}, 4); });
  add([](FakeMesa& m) { blit(m, rgba8, srgb8, 0xf | 1 << 8 | 1 << 10, {.target = 3, .depth = 2}); });
  add([](FakeMesa& m) { blit(m, r32ui, r32i, 0xf, {.target = 4, .layers = 6, .last_level = 1}); });
  add([](FakeMesa& m) { blit(m, z32f_s8, z24s8, 0x30, {.target = 7, .layers = 2}); });
  add([](FakeMesa& m) { blit(m, s8z24, z24s8, 0x30, {}); });
  return streams;
}

}  // namespace dtexl::fuzz
