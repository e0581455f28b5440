#include "testbench/unit/shader/shader_bench.h"

namespace dtexl {
namespace {

std::string repeated(const std::string& text, unsigned count) {
  std::string all;
  for (unsigned i = 0; i < count; ++i) all += text;
  return all;
}

void expect_fault(const std::string& text, const std::string& message) {
  EXPECT_THAT([&] { parse_program(text); }, ThrowsMessage<JobFault>(HasSubstr(message)));
}

unsigned registers(const std::string& body) { return parse_program(fragment(body)).registers; }

const std::string as_mesa_prints = R"(FRAG
PROPERTY FS_COORD_ORIGIN LOWER_LEFT
PROPERTY FS_COORD_PIXEL_CENTER INTEGER
PROPERTY FS_COLOR0_WRITES_ALL_CBUFS 1
DCL IN[0], COLOR, COLOR, CENTROID
DCL IN[1..2].xy, ARRAY(1), GENERIC[9], LINEAR
DCL IN[4], FACE, CONSTANT
DCL OUT[0], COLOR, INVARIANT
DCL OUT[1].z, POSITION
DCL SAMP[3]
DCL SVIEW[3], 2D, FLOAT
DCL CONST[0..3]
DCL CONST[1][0..7]
DCL TEMP[0..1], LOCAL
IMM[0] FLT32 {0x3f800000, 0xbf000000, 0x00000000, 0x00000000}
IMM[1] UINT32 {4294967295, 1, 0, 0}
DCL TEMP[2..5]
  0: SGE TEMP[0], IN[4], IMM[0].zzzz
  1: UIF TEMP[0].xxxx :4
  2:   TEX TEMP[1], IN[2].xyyy, SAMP[3], 2D, IMM[1].xyx
  3:   MUL OUT[0].xyw, TEMP[1], -|IN[0].zzzz|
  4: ENDIF
  5: MOV OUT[1].z, CONST[1][2].xxxx
  6: END
)";

auto port(Semantic semantic, unsigned index, auto interpolation, unsigned components) {
  return testing::FieldsAre(semantic, index, interpolation, components, testing::_, 0);
}

TEST(Parser, ReadsWhatMesaPrints) {
  const Program program = parse_program(as_mesa_prints + '\0');
  EXPECT_EQ(program.stage, Stage::fragment);
  EXPECT_THAT(program.inputs, ElementsAre(port(Semantic::color, 0, Interpolation::color, 0b0100),
                                          port(Semantic::generic, 9, Interpolation::linear, 0),
                                          port(Semantic::generic, 10, Interpolation::linear, 0b0011),
                                          port(Semantic::face, 0, Interpolation::constant, 0b0001)));
  EXPECT_THAT(program.outputs, ElementsAre(port(Semantic::color, 0, testing::_, 0b1011),
                                           port(Semantic::position, 0, testing::_, 0b0100)));
  EXPECT_EQ(program.instructions, 6);
  EXPECT_EQ(program.samplers, 0b1000);
  EXPECT_FALSE(program.may_discard);
  EXPECT_TRUE(program.coord_origin_lower_left && program.coord_center_integer &&
              program.color_writes_all_targets);
}

TEST(Parser, CountsTheInstructionsThatHardwareBuildsFromSeveral) {
  const Program program =
      parse_program(fragment("POW TEMP[0], IN[0].xxxx, IN[0].yyyy\nRCP TEMP[1], TEMP[0].xxxx\n"
                             "DIV OUT[0], TEMP[0], TEMP[1]"));
  EXPECT_EQ(program.compound_instructions, 2);
}

TEST(Parser, ReadsDecimalAndHexadecimalFloats) {
  ShaderBench bench{
      "VERT DCL OUT [ 0 ] , POSITION\tIMM FLT32{ -1.5e1,+.25 ,0x40400000,\r\n7 }MOV OUT[0],IMM[0] END"};
  bench.run();
  EXPECT_THAT(bench.first_lane(), ElementsAre(-15, 0.25, 3, 7));
}

TEST(Parser, SystemValuesFollowTheAttributes) {
  ShaderBench bench{"VERT DCL SV[0], INSTANCEID DCL IN[3] DCL OUT[0], POSITION I2F OUT[0], SV[0] END"};
  EXPECT_THAT(bench.program.inputs, ElementsAre(port(Semantic::none, 3, testing::_, 0),
                                                port(Semantic::instance_id, 0, testing::_, 1)));
  bench.set(1, 0, Floats(4, from_bits(6)));
  bench.run();
  EXPECT_THAT(bench.first_lane(), ElementsAre(6, 6, 6, 6));
}

TEST(Parser, FaceAsASystemValueIsABoolean) {
  ShaderBench bench{"FRAG DCL SV[0], FACE DCL OUT[0], COLOR I2F OUT[0], SV[0].x END"};
  EXPECT_THAT(bench.run({1, -1, 1, -1}), ElementsAre(-1, 0, -1, 0));
}

TEST(Parser, AnInputThatReachesNoOutputIsNotNeeded) {
  const Program program =
      parse_program(fragment("MUL TEMP[0], IN[0], IN[1].w  MOV TEMP[1], IN[2]  MOV OUT[0], TEMP[0].y"));
  EXPECT_EQ(program.inputs[0].components, 0b0010);
  EXPECT_EQ(program.inputs[1].components, 0b1000);
  EXPECT_EQ(program.inputs[2].components, 0);
  EXPECT_EQ(program.instructions, 3);
}

TEST(Parser, AFaultNamesTheLineAndTheCause) {
  expect_fault("", "line 1: expected VERT, GEOM or FRAG, but the text ends");
  expect_fault("COMP\nEND", "found \"COMP\"");
  expect_fault("VERT\n\nDDX OUT[0], IN[0]", "line 3: DDX works only in a fragment program");
  expect_fault("VERT\nNOP\n", "line 2: expected an instruction or END");
  expect_fault("VERT\nEND\n\x80", "line 3: expected nothing after END, but found \"\\x80\"");
  const std::pair<std::string, std::string> cases[] = {
      {"DADD TEMP[0], IN[0], IN[1]", "the opcode DADD is not supported"},
      {"PROPERTY VS_WINDOW_SPACE_POSITION 1", "the property VS_WINDOW_SPACE_POSITION is not"},
      {"PROPERTY FS_COORD_ORIGIN MIDDLE", "FS_COORD_ORIGIN is MIDDLE"},
      {"DCL IMAGE[0]", "the register file IMAGE is not"},
      {"DCL SV[0], SAMPLEID", "the semantic or attribute SAMPLEID is not"},
      {"DCL OUT[1]", "OUT[1] needs a semantic"},
      {"DCL TEMP[7..9]", "TEMP[7] is declared twice"},
      {"DCL TEMP[32768]", "a register's number is 32768, but must be from 0 to 32767"},
      {"DCL TEMP[99999999999999999999]", "a register's number is 99999999999999999999"},
      {"DCL SVIEW[0], 2D, DOUBLE", "textures of DOUBLE are not"},
      {"IMM[5] FLT32 {0}", "immediates are numbered in order, so this one must be IMM[2]"},
      {"IMM FLT64 {0}", "the type FLT64 is not"},
      {"IMM FLT32 {1e99}", "expected a number that fits a float"},
      {"MOV TEMP[8], IN[0]", "TEMP[8] is not declared"},
      {"MOV TEMP[0], IMM[-1]", "IMM[-1] is not declared"},
      {"MOV TEMP[0], CONST[ADDR[1].x]", "ADDR[1] is not declared"},
      {"MOV TEMP[0], CONST[16][0]", "the constant buffer is 16"},
      {"MOV IN[0], IN[1]", "IN cannot be written"},
      {"MOV TEMP[0].yx, IN[1]", "the write mask is yx"},
      {"MOV TEMP[0], IN[1].rgba", "the swizzle is rgba"},
      {"ADD TEMP[0], IN[1] NOP", "expected \",\", but found \"NOP\""},
      {"TEX TEMP[0], IN[0], SAMP[32], 2D", "a sampler's number is 32"},
      {"TEX TEMP[0], IN[0], SAMP[0], CUBE_ARRAY", "the texture target CUBE_ARRAY is not"},
      {"TXB TEMP[0], IN[0], SAMP[0], SHADOWCUBE", "TXB and SHADOWCUBE both need w"},
      {"TEX TEMP[0], IN[0], SAMP[0], 2D, TEMP[0].xyz", "a texel offset must be a plain IMM"},
      {"TEX TEMP[0], IN[0], SAMP[0], 2D, IMM[0].xyz", "a texel offset is 1065353216"},
      {"ENDIF", "ENDIF has no matching IF"},
      {"IF IN[0] ELSE ELSE", "ELSE has no matching IF"},
      {"IF IN[0] BRK", "BRK has no matching BGNLOOP"},
      {"BGNLOOP IF IN[0] ENDLOOP", "ENDLOOP has no matching BGNLOOP"},
      {"BGNLOOP END", "END comes before ENDLOOP"}};
  for (const auto& [body, message] : cases) expect_fault(fragment(body), "line 2: " + message);
}

TEST(Parser, TextThatIsCutShortIsAFault) {
  for (std::size_t length = 0; length < as_mesa_prints.size() - 1; ++length)
    EXPECT_THROW(parse_program(as_mesa_prints.substr(0, length)), JobFault) << length;
}

TEST(Parser, NestingIsLimited) {
  const auto nested = [](unsigned depth) {
    return fragment(repeated("IF IN[0].x ", depth) + "MOV OUT[0], IMM[0].y " + repeated("ENDIF ", depth));
  };
  EXPECT_THAT(ShaderBench{nested(64)}.run({0, 1, 0, 1}), ElementsAre(0, 1, 0, 1));
  expect_fault(nested(65), "at most 64 deep");
}

TEST(Parser, LengthIsLimited) {
  const std::string longest = repeated("ADD OUT[0].x, OUT[0], IN[0]\n", 65536);
  ShaderBench bench{fragment(longest)};
  EXPECT_THAT(bench.run({0, 1, 2, -1}), ElementsAre(0, 65536, 131072, -65536));
  EXPECT_LE(bench.program.code->planes, tgsi::fixed_planes + 2);  // the input and the sum
  expect_fault(fragment(longest + "NOP"), "line 65538: a program may have at most 65536 instructions");
}

TEST(Parser, InstructionsThatTakeHundredsOfOperationsAreLimitedToo) {
  // Each EMIT stores 512 components.
  expect_fault(
      "GEOM PROPERTY GS_INPUT_PRIMITIVE POINTS PROPERTY GS_OUTPUT_PRIMITIVE POINTS "
      "DCL OUT[0..127], GENERIC[0] " +
          repeated("EMIT CONST[0] ", 2000) + "END",
      "more than 1000000 scalar operations");
}

TEST(Registers, AreCountedWhileTheyMayStillBeRead) {
  EXPECT_EQ(registers("MOV OUT[0], IN[0]"), 1);
  EXPECT_EQ(registers("MOV TEMP[0], IN[0]  MOV TEMP[1], TEMP[0]  MOV TEMP[2], TEMP[1]  MOV OUT[0], TEMP[2]"),
            1);
  EXPECT_EQ(registers("MOV TEMP[0], IN[0]  MOV TEMP[1], IN[1]  MOV TEMP[2], IN[2]  MAD OUT[0], TEMP[0], "
                      "TEMP[1], TEMP[2]"),
            3);
  // TEMP[0] is free while TEMP[1] and TEMP[2] are in use, unless a component of it survives.
  const std::string between =
      "MOV TEMP[0], IN[0]  MOV TEMP[1], IN[1]  MOV TEMP[2], IN[2]  ADD TEMP[0].xyz, TEMP[1], TEMP[2]";
  EXPECT_EQ(registers(between + "DP3 OUT[0], TEMP[0], IN[0]"), 2);
  EXPECT_EQ(registers(between + "DP4 OUT[0], TEMP[0], IN[0]"), 3);
}

TEST(Registers, HoldTwoHalfPrecisionTemporariesEach) {
  const std::string three =
      "MOV TEMP[0], IN[0]  MOV TEMP[1], IN[1]  MOV TEMP[2], IN[2]  MAD OUT[0], TEMP[0], TEMP[1], TEMP[2]";
  EXPECT_EQ(registers("PROPERTY REGISTER_BITS 32 " + three), 3);
  EXPECT_EQ(registers("PROPERTY REGISTER_BITS 16 " + three), 2);
  EXPECT_THROW(registers("PROPERTY REGISTER_BITS 24 " + three), JobFault);
}

TEST(Registers, LoopsKeepWhatTheNextIterationReads) {
  const std::string body = R"(MOV OUT[0], TEMP[0]
    MOV TEMP[1], IN[1]  MOV TEMP[2], IN[2]  ADD OUT[0], TEMP[1], TEMP[2] )";
  EXPECT_EQ(registers("MOV TEMP[0], IN[0]" + body), 2);
  EXPECT_EQ(registers("MOV TEMP[0], IN[0] BGNLOOP " + body + "IF IN[0] BRK ENDIF ENDLOOP"), 3);
  EXPECT_EQ(registers("MOV TEMP[0], IN[0] BGNLOOP " + body + "BRK ENDLOOP"), 2);
}

TEST(Registers, BranchesShareThem) {
  EXPECT_EQ(registers(R"(MOV TEMP[0], IN[0]
    IF IN[0]  MOV TEMP[1], IN[1]  MOV TEMP[2], IN[2]  ADD OUT[0], TEMP[1], TEMP[2]
    ELSE  MOV OUT[0], TEMP[0]  ENDIF)"),
            2);
}

TEST(Registers, AnIndexedArrayCountsWhole) {
  const std::string body =
      "DCL TEMP[8..17], ARRAY(1)  MOV TEMP[0], IN[0]  MOV TEMP[9], IN[1]  ADD OUT[0], TEMP[0], ";
  EXPECT_EQ(registers(body + "TEMP[9]"), 2);
  EXPECT_EQ(registers(body + "TEMP[ADDR[0].x+8](1)"), 11);
}

}  // namespace
}  // namespace dtexl
