#pragma once

#include <functional>

#include "models/render/assembly.h"
#include "models/render/attributes.h"
#include "models/render/outputs.h"

namespace dtexl::render {

/// Runs a program on `count` lanes, in groups of four. With a record, it logs their work there, and in
/// `work`.
void run_groups(Interpreter& interpreter, unsigned count, GeometryRecord* record, Work* work);

/// Fetches and shades the distinct vertices of one instance of a draw.
class VertexStage {
public:
  using Sink = std::function<void(const Outputs& outputs, unsigned count)>;

  /// Hands the vertices on in batches, in the order of their slots. Adds their groups to the record, if any.
  void run(const DecodedDraw& draw, std::uint32_t number, const VertexList& list, std::uint32_t instance,
           GeometryRecord* record, const Sink& sink);

private:
  void fill_inputs(const DecodedDraw& draw, const VertexBatch& batch);

  Interpreter interpreter_;
  Outputs outputs_;
};

}  // namespace dtexl::render
