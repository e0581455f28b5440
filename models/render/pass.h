#pragma once

#include <map>
#include <memory>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "models/render/pipeline.h"
#include "models/render/program_cache.h"
#include "models/shader/interpreter.h"

namespace dtexl::render {

struct DecodedAttribute {
  dtexl_attribute_format format{};
  Address address = 0;
  std::span<const std::uint8_t> data;
};

struct DecodedExtras {
  dtexl_extras raw{};
  Bindings geometry;
  std::vector<dtexl_stream_output> stream_outputs;
  // In DecodedPass::queries.
  std::optional<unsigned> generated, streamed;
  std::array<std::optional<unsigned>, DTEXL_MAX_STREAM_BUFFERS> positions;
};

struct DecodedDraw {
  dtexl_draw raw{};
  Address address = 0;  ///< Of `raw`.
  const Pipeline* pipeline = nullptr;
  std::span<const std::uint8_t> indices;  ///< From the draw's first.
  std::vector<DecodedAttribute> attributes;
  Bindings vertex, fragment;
  std::vector<AddressRange> constants;  ///< Of all its stages.
  std::optional<unsigned> query;        ///< Of passing fragments, in DecodedPass::queries.
  std::unique_ptr<DecodedExtras> extras;

  bool streams() const { return extras && !extras->stream_outputs.empty(); }
};

/// A pass, checked, with every address resolved. Threads may share one.
class DecodedPass {
public:
  /// Throws JobFault, naming the draw and the field, for anything malformed.
  DecodedPass(const dtexl_pass& pass, const MemoryView& memory, ProgramCache& programs, DecodeCache& decoded);
  /// The same pass, part drawn, in another view of memory. It takes over the snapshots of `earlier`.
  DecodedPass(const dtexl_pass& pass, const MemoryView& memory, ProgramCache& programs, DecodedPass& earlier);
  DecodedPass(const DecodedPass&) = delete;
  DecodedPass& operator=(const DecodedPass&) = delete;

  Framebuffer framebuffer;
  std::vector<AddressRange> written;
  std::vector<DecodedDraw> draws;
  std::vector<QueryResult> queries;  ///< As the pass finds them.

private:
  /// An image as it was when the pass began. Only `copied` is filled in.
  struct Snapshot {
    std::unique_ptr<std::uint8_t[]> bytes;
    AddressRange copied;
    MemoryView memory;
  };

  void decode(const dtexl_pass& pass, const MemoryView& memory, ProgramCache& programs);
  void decode_framebuffer(const dtexl_pass& pass, const MemoryView& memory);
  void decode_draw(DecodedDraw& draw, const MemoryView& memory, ProgramCache& programs);
  /// Gives the geometry program, if there is one.
  const Program* decode_extras(DecodedDraw& draw, const MemoryView& memory, ProgramCache& programs);
  std::optional<unsigned> decode_query(Address address, const MemoryView& memory);
  const Program& decode_program(const dtexl_range& text, Stage stage, const MemoryView& memory,
                                ProgramCache& programs);
  const dtexl_state& decode_state(Address address, const MemoryView& memory);
  Bindings decode_bindings(const dtexl_stage& stage, const Program& program, const MemoryView& memory,
                           std::vector<AddressRange>& constants);
  Texture decode_texture(const dtexl_texture& texture, const MemoryView& memory);
  bool is_written(const AddressRange& range) const;

  DecodeCache& decoded_;

  // Draws that describe a thing alike share its decoded form.
  std::map<std::pair<Address, std::uint64_t>, const Program*> programs_;
  std::unordered_map<std::string_view, dtexl_state> states_;
  std::map<std::tuple<const dtexl_state*, const Program*, const Program*, const Program*>, Pipeline>
      pipelines_;
  std::map<std::pair<std::uint32_t, std::string_view>, std::vector<Texture>> textures_;
  std::map<std::pair<Address, std::uint64_t>, Snapshot> snapshots_;
  std::map<Address, unsigned> query_numbers_;
  std::uint64_t snapshot_bytes_ = 0, program_bytes_ = 0;
};

}  // namespace dtexl::render
