#pragma once

#include <span>

#include "models/render/assembly.h"
#include "models/render/outputs.h"
#include "models/render/pass.h"

namespace dtexl::render {

/// Transform feedback: adds to the record what the draw writes of these primitives, each of `corners`
/// vertices, and advances its positions and its query among `queries`.
void stream_out(const DecodedDraw& draw, const OutputTable& vertices, std::span<const Corners> primitives,
                unsigned corners, std::span<QueryResult> queries, GeometryRecord& record);

}  // namespace dtexl::render
