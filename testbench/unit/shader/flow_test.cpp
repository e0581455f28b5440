#include <functional>
#include <random>

#include "testbench/unit/shader/shader_bench.h"

namespace dtexl {
namespace {

/// Adds 1 to OUT[0].x until it reaches IN[0].x. Five instructions to an iteration, and three to leave.
const std::string count_up = R"(
  BGNLOOP
    SGE TEMP[0].x, OUT[0].x, IN[0].x
    IF TEMP[0].x  BRK  ENDIF
    ADD OUT[0].x, OUT[0].x, IMM[0].y
  ENDLOOP )";

TEST(Flow, EachLaneTakesItsOwnBranch) {
  on_every_target([] {
    ShaderBench bench{fragment(R"(
      MOV TEMP[0], IMM[0].w
      IF IN[0].x
        SLT TEMP[1].x, IN[0].x, IMM[0].x
        IF TEMP[1].x  MUL TEMP[0].x, IN[0].x, TEMP[0].x  ENDIF
      ELSE
        ADD TEMP[0].x, TEMP[0].x, IMM[0].y
      ENDIF
      MOV OUT[0], TEMP[0])")};
    Floats in, want;
    for (unsigned lane = 0; lane < batch_lanes; ++lane) {
      in.push_back(static_cast<float>(lane * lane % 7) - 2);
      want.push_back(in.back() == 0 ? 4 : in.back() < 0 ? 3 * in.back() : 3);
    }
    EXPECT_EQ(bench.run(in), want);
  });
}

TEST(Flow, NegativeZeroIsFalseAsAFloatAndTrueAsAnInteger) {
  const Floats in{0, -0.0F, 1, 0};
  EXPECT_THAT(ShaderBench{fragment("IF IN[0].x MOV OUT[0], IMM[0].y ENDIF")}.run(in),
              ElementsAre(0, 0, 1, 0));
  EXPECT_THAT(ShaderBench{fragment("UIF IN[0].x MOV OUT[0], IMM[0].y ENDIF")}.run(in),
              ElementsAre(0, 1, 1, 0));
}

TEST(Flow, AQuadIssuesWhatAnyOfItsLanesRuns) {
  ShaderBench bench{fragment("IF IN[0].x  NOP NOP NOP  ELSE  NOP  ENDIF  NOP")};
  bench.run({1, 1, 1, 1, 0, 0, 0, 0, 0, 1, 0, 0});
  EXPECT_EQ(bench.run_lengths(0), Counts{7});
  EXPECT_EQ(bench.run_lengths(1), Counts{4});
  EXPECT_EQ(bench.run_lengths(2), Counts{8});
}

TEST(Flow, AQuadLoopsAsLongAsItsSlowestLane) {
  ShaderBench bench{fragment(count_up)};
  const Floats in{0, 0, 0, 0, 1, 7, 3, 0};
  EXPECT_EQ(bench.run(in), in);
  EXPECT_EQ(bench.run_lengths(0), Counts{1 + 3});
  EXPECT_EQ(bench.run_lengths(1), Counts{1 + 7 * 5 + 3 + 3});  // three lanes issue BRK early
}

TEST(Flow, LanesThatReturnKeepWhatTheyWrote) {
  ShaderBench bench{
      fragment("MOV OUT[0], IMM[0].z  IF IN[0].x RET ENDIF  MOV OUT[0], IMM[0].w  RET  MOV OUT[0], IN[0]")};
  EXPECT_THAT(bench.run({1, 0, 1, 0, 1, 1, 1, 1}), ElementsAre(2, 3, 2, 3, 2, 2, 2, 2));
  EXPECT_EQ(bench.run_lengths(0), Counts{6});
  EXPECT_EQ(bench.run_lengths(1), Counts{3});
}

TEST(Flow, DiscardTakesOnlyRunningLanesWithANegativeComponent) {
  ShaderBench bench{fragment("KILL_IF IN[0].xxyy  IF IN[1].x DEMOTE ENDIF  IF IN[1].y KILL ENDIF")};
  bench.set(0, 0, {-1, 0, -0.0F, 1, 0, 0, 0, 0});
  bench.set(0, 1, {0, 0, 0, -1, 0, 0, 0, 0});
  bench.set(1, 0, {0, 0, 0, 0, 1, 0, 0, 0});
  bench.set(1, 1, {0, 0, 0, 0, 0, 0, 1, 0});
  bench.run();
  EXPECT_TRUE(bench.program.may_discard);
  EXPECT_THAT(bench.live, ElementsAre(0b0110, 0b1010));
}

TEST(Flow, AQuadWithNoLiveLaneStopsIssuing) {
  ShaderBench bench{fragment("NOP  KILL_IF IN[0].x  NOP NOP")};
  bench.set(0, 0, {-1, -1, -1, 1, -1, -1, -1, 1, 1, 1, 1, 1});
  bench.live = {0b1111, 0b0111, 0};
  bench.run();
  EXPECT_EQ(bench.run_lengths(0), Counts{4});
  EXPECT_EQ(bench.run_lengths(1), Counts{2});
  EXPECT_EQ(bench.run_lengths(2), Counts{});
}

TEST(Flow, DiscardedLanesFinishLoopsForTheSakeOfDerivatives) {
  ShaderBench bench{fragment("KILL_IF IN[1].x" + count_up + "DDX OUT[0], OUT[0].x")};
  bench.set(1, 0, {0, -1, -1, -1});
  EXPECT_EQ(bench.run({2, 9, 0, 0})[0], 7);
}

TEST(Flow, AHelperCannotKeepALoopAlive) {
  ShaderBench bench{fragment(count_up)};
  bench.set(0, 0, {2, 1e30, 2, 2});
  bench.live = {0b1101};
  EXPECT_EQ(bench.run()[0], 2);
  // The third iteration is the last of a live lane, which leaves by BRK.
  EXPECT_EQ(bench.run_lengths(0), Counts{1 + (3 + tgsi::max_helper_iterations) * 5 + 1});
}

TEST(Flow, PaddingVerticesDoNotRun) {
  ShaderBench bench{"VERT DCL IN[0] DCL OUT[0], POSITION DCL TEMP[0] IMM FLT32 {0, 1}" + count_up + "END"};
  bench.set(0, 0, {2, 50, 50, 50});
  bench.live = {0b0001};
  bench.run();
  EXPECT_EQ(bench.run_lengths(0), Counts{1 + 2 * 5 + 3});
}

TEST(Flow, AnEndlessLoopIsAFaultAndALongOneIsNot) {
  ShaderBench bench{fragment(count_up)};
  EXPECT_THAT([&] { bench.run({0, 0, 1e30, 0}); },
              ThrowsMessage<JobFault>(HasSubstr("1048576 instructions")));
  EXPECT_THAT(bench.run(Floats(4, 200000)), Each(200000));
}

TEST(Flow, TheInstructionLimitIsForEachQuadAlone) {
  ShaderBench bench{fragment("IF IN[1].x" + count_up + "ELSE" + count_up + "ENDIF")};
  bench.set(1, 0, {0, 0, 0, 0, 1, 1, 1, 1});
  EXPECT_THAT(bench.run(Floats(8, 150000)), Each(150000));
}

TEST(Indexing, ConstantsOutsideTheirBufferAreZero) {
  ShaderBench bench{fragment(R"(ARL ADDR[0].x, IN[0].x
    MOV OUT[0].x, CONST[ADDR[0].x+1].y  MOV OUT[0].y, CONST[3][ADDR[0].x-1].x
    MOV OUT[0].z, CONST[ADDR[0].x][0].z  ADD OUT[0].w, CONST[3][1].x, CONST[1].z)")};
  bench.set_constants(0, {1, 2, 3, 4, 5, 6});
  bench.set_constants(3, {10, 20, 30, 40, 50, 60, 70, 80});
  EXPECT_THAT(bench.run({-2, -1, 0, 1, 2, 3, 0x1p30, 16}), ElementsAre(0, 2, 6, 0, 0, 0, 0, 0));
  EXPECT_THAT(bench.output(0, 1), ElementsAre(0, 0, 0, 10, 50, 0, 0, 0));
  EXPECT_THAT(bench.output(0, 2), ElementsAre(0, 0, 3, 0, 0, 30, 0, 0));
  EXPECT_THAT(bench.output(0, 3), Each(50));
}

TEST(Indexing, EachBindSeesNewConstants) {
  ShaderBench bench{fragment("ARL ADDR[0].x, CONST[0].x  MUL OUT[0], CONST[ADDR[0].x].y, CONST[0].z")};
  bench.set_constants(0, {1, 5, 2, 0, 0, 7});
  EXPECT_THAT(bench.run(Floats(256)), Each(14));
  bench.set_constants(0, {0, 5, 3, 0, 0, 7});
  EXPECT_THAT(bench.run(Floats(256)), Each(15));
}

TEST(Indexing, ImmediatesAndInputsCanBeIndexed) {
  ShaderBench bench{fragment(R"(IMM FLT32 {8, 9}  ARL ADDR[0].y, IN[0].x
    MOV OUT[0].x, IMM[ADDR[0].y].y  MOV OUT[0].y, IN[ADDR[0].y].z)")};
  for (unsigned port = 0; port < 3; ++port) bench.set(port, 2, Floats(4, 10 + port));
  EXPECT_THAT(bench.run({0, 2, 3, -1}), ElementsAre(1, 9, 0, 0));
  EXPECT_THAT(bench.output(0, 1), ElementsAre(10, 12, 0, 0));
}

TEST(Indexing, StoresStayInsideTheirArrayAndDoNotOutliveTheBatch) {
  ShaderBench bench{fragment(R"(DCL TEMP[8..9], ARRAY(1), LOCAL  DCL TEMP[10]
    MOV TEMP[10], IMM[0].y  MOV TEMP[9].x, IMM[0].z  ARL ADDR[0].x, IN[0].x
    IF IN[1].x  MOV TEMP[ADDR[0].x+8](1).x, IMM[0].w  ENDIF
    MOV OUT[0].x, TEMP[8].x  MOV OUT[0].y, TEMP[9].x  MOV OUT[0].z, TEMP[10].x
    MOV OUT[0].w, TEMP[ADDR[0].x+8](1).x)")};
  bench.set(1, 0, {1, 1, 1, 0});
  EXPECT_THAT(bench.run({0, 1, 2, 1}), ElementsAre(3, 0, 0, 0));
  EXPECT_THAT(bench.output(0, 1), ElementsAre(2, 3, 2, 2));
  EXPECT_THAT(bench.output(0, 2), Each(1));
  EXPECT_THAT(bench.output(0, 3), ElementsAre(3, 3, 0, 2));
  EXPECT_THAT(bench.run({-1, -1, -1, -1}), Each(0));
}

TEST(Indexing, OutputsCanBeIndexed) {
  ShaderBench bench{fragment(
      "DCL OUT[1..2], ARRAY(1), COLOR[1]  ARL ADDR[0].x, IN[0].x  MOV OUT[ADDR[0].x+1](1).xw, IMM[0].w")};
  EXPECT_THAT(bench.run({0, 1, -1, 2}), Each(0));
  EXPECT_THAT(bench.output(1, 0), ElementsAre(3, 0, 0, 0));
  EXPECT_THAT(bench.output(2, 3), ElementsAre(1, 3, 1, 1));
  EXPECT_EQ(bench.program.outputs[0].components, 0);
  EXPECT_EQ(bench.program.outputs[2].components, 0b1001);
}

/// A random program of copies, sums, branches and loops, as text and as a function of one lane.
class RandomProgram {
public:
  using Registers = std::array<std::array<float, 4>, 8>;

  explicit RandomProgram(unsigned seed) : random_(seed), root_(block(0, false)) {}

  std::string text() const { return fragment("MOV TEMP[0], IN[0] MOV TEMP[1], IN[1]\n" + root_.text); }
  /// Register 3 is OUT[0], and those after it count the iterations of loops.
  std::array<float, 4> run(Registers registers) const {
    registers[3][3] = 1;
    root_.run(registers);
    return registers[3];
  }

private:
  enum Exit { onward, broke, continued, returned };
  struct Part {
    std::string text;
    std::function<Exit(Registers&)> run;
  };

  unsigned pick(unsigned count) { return random_() % count; }
  static std::string name(unsigned r) { return r == 3 ? "OUT[0]" : fmt::format("TEMP[{}]", r); }

  Part block(unsigned depth, bool in_loop) {
    Part whole{"", [](Registers&) { return onward; }};
    for (unsigned n = depth == 0 ? 10 : 1 + pick(4); n > 0; --n) {
      const unsigned kind = pick(depth < 3 ? 10 : 7);
      const Part next = kind < 6 || (kind == 6 && depth == 0) ? assignment()
                        : kind == 6                           ? jump(in_loop)
                        : kind < 9                            ? branch(depth, in_loop)
                                                              : loop(depth);
      whole.text += next.text + "\n";
      whole.run = [before = whole.run, after = next.run](Registers& r) {
        const Exit exit = before(r);
        return exit == onward ? after(r) : exit;
      };
    }
    return whole;
  }

  Part assignment() {
    const unsigned to = pick(4), a = pick(4), b = pick(4), mask = 1 + pick(15), turn = pick(4);
    const bool sum = pick(2) == 0, negate = pick(2) == 0;
    std::string letters;
    for (unsigned c = 0; c < 4; ++c) letters += (mask >> c & 1) != 0 ? std::string(1, "xyzw"[c]) : "";
    return {fmt::format("{} {}.{}, {}{}.{}{}", sum ? "ADD" : "MOV", name(to), letters, negate ? "-" : "",
                        name(a), std::string("xyzwxyz").substr(turn, 4), sum ? ", " + name(b) : ""),
            [=](Registers& r) {
              const Registers old = r;
              for (unsigned c = 0; c < 4; ++c) {
                if ((mask >> c & 1) != 0)
                  r[to][c] = (negate ? -1.0F : 1.0F) * old[a][(c + turn) % 4] + (sum ? old[b][c] : 0);
              }
              return onward;
            }};
  }

  Part jump(bool in_loop) {
    const Exit exit = in_loop ? static_cast<Exit>(1 + pick(3)) : returned;
    return {exit == broke ? "BRK" : exit == continued ? "CONT" : "RET", [=](Registers&) { return exit; }};
  }

  Part branch(unsigned depth, bool in_loop) {
    const unsigned a = pick(4), c = pick(4);
    const Part yes = block(depth + 1, in_loop), no = block(depth + 1, in_loop);
    const bool has_else = pick(2) == 0;
    return {
        fmt::format("IF {}.{}\n{}{}ENDIF", name(a), "xyzw"[c], yes.text, has_else ? "ELSE\n" + no.text : ""),
        [=](Registers& r) { return r[a][c] != 0 ? yes.run(r)
                                   : has_else   ? no.run(r)
                                                : onward; }};
  }

  Part loop(unsigned depth) {
    const Part body = block(depth + 1, true);
    return {fmt::format("MOV {0}, IMM[0].w BGNLOOP IF {0} ELSE BRK ENDIF ADD {0}, {0}, -IMM[0].y\n{1}ENDLOOP",
                        name(4 + depth), body.text),
            [=](Registers& r) {
              Exit exit = onward;
              for (int i = 0; i < 3 && exit != broke && exit != returned; ++i) exit = body.run(r);
              return exit == returned ? returned : onward;
            }};
  }

  std::mt19937 random_;
  Part root_;
};

TEST(Flow, RandomProgramsAgreeWithAScalarMachineWhateverTheBatch) {
  constexpr unsigned lanes = 20;
  std::mt19937 random{1};
  for (unsigned seed = 0; seed < 300; ++seed) {
    const RandomProgram program{seed};
    ShaderBench batch{program.text()}, alone{program.text()};
    std::array<RandomProgram::Registers, lanes> start{};
    for (unsigned i = 0; i < 8; ++i) {
      Floats in;
      for (auto& registers : start)
        in.push_back(registers[i / 4][i % 4] = static_cast<float>(random() % 3) - 1);
      batch.set(i / 4, i % 4, in);
      alone.set(i / 4, i % 4, {in.end() - 4, in.end()});
    }
    batch.run();
    alone.run();
    ASSERT_EQ(batch.run_lengths(lanes / 4 - 1), alone.run_lengths(0)) << program.text();
    for (unsigned lane = 0; lane < lanes; ++lane) {
      const auto want = program.run(start[lane]);
      for (unsigned c = 0; c < 4; ++c) ASSERT_EQ(batch.output(0, c)[lane], want[c]) << program.text();
    }
  }
}

}  // namespace
}  // namespace dtexl
