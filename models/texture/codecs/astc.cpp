#include <astcenc.h>

#include <memory>
#include <mutex>
#include <stdexcept>
#include <string>
#include <vector>

#include "models/texture/codecs/blocks.h"

namespace dtexl::codecs {
namespace {

void check(astcenc_error status) {
  if (status != ASTCENC_SUCCESS)
    throw std::runtime_error(std::string("astcenc: ") + astcenc_get_error_string(status));
}

/// A context decodes one image at a time, so each thread borrows one.
class AstcContexts {
public:
  AstcContexts(unsigned width, unsigned height, bool srgb) {
    check(astcenc_config_init(srgb ? ASTCENC_PRF_LDR_SRGB : ASTCENC_PRF_LDR, width, height, 1,
                              ASTCENC_PRE_FASTEST, ASTCENC_FLG_DECOMPRESS_ONLY, &config_));
  }

  void decode(std::span<const std::uint8_t> blocks, void* texels) {
    constexpr astcenc_swizzle rgba{ASTCENC_SWZ_R, ASTCENC_SWZ_G, ASTCENC_SWZ_B, ASTCENC_SWZ_A};
    const auto count = static_cast<unsigned>(blocks.size() / 16);
    astcenc_image column{config_.block_x, config_.block_y * count, 1, ASTCENC_TYPE_U8, &texels};
    Context context = borrow();
    check(astcenc_decompress_image(context.get(), blocks.data(), blocks.size(), &column, &rgba, 0));
    check(astcenc_decompress_reset(context.get()));
    const std::lock_guard lock(mutex_);
    idle_.push_back(std::move(context));
  }

private:
  using Context = std::unique_ptr<astcenc_context, decltype(&astcenc_context_free)>;

  Context borrow() {
    if (const std::lock_guard lock(mutex_); !idle_.empty()) {
      Context context = std::move(idle_.back());
      idle_.pop_back();
      return context;
    }
    astcenc_context* context = nullptr;
    check(astcenc_context_alloc(&config_, 1, &context));
    return {context, astcenc_context_free};
  }

  astcenc_config config_{};
  std::mutex mutex_;
  std::vector<Context> idle_;
};

}  // namespace

BlockDecoder astc_decoder(unsigned width, unsigned height, bool srgb) {
  return
      [contexts = std::make_shared<AstcContexts>(width, height, srgb)](
          std::span<const std::uint8_t> blocks, std::uint32_t* texels) { contexts->decode(blocks, texels); };
}

}  // namespace dtexl::codecs
