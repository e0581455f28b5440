#include "platform/report/png.h"

#include <png.h>
#include <zlib.h>

#include <csetjmp>

#include "models/base/error.h"

namespace dtexl {
namespace {

void append_bytes(png_structp png, png_bytep bytes, std::size_t size) noexcept {
  static_cast<std::string*>(png_get_io_ptr(png))->append(reinterpret_cast<const char*>(bytes), size);
}

/// libpng reports errors by longjmp, so nothing here may have a destructor.
bool write_png(png_structp png, png_infop info, const Picture& picture, std::string& file) {
  if (setjmp(png_jmpbuf(png)) != 0) return false;
  png_set_write_fn(png, &file, append_bytes, [](png_structp) {});
  png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_UP);
  png_set_compression_level(png, 1);
  png_set_compression_strategy(png, Z_RLE);
  png_set_IHDR(png, info, picture.width, picture.height, 8, PNG_COLOR_TYPE_RGB, PNG_INTERLACE_NONE,
               PNG_COMPRESSION_TYPE_BASE, PNG_FILTER_TYPE_BASE);
  png_write_info(png, info);
  for (std::size_t y = 0; y < picture.height; ++y) png_write_row(png, &picture.rgb[y * picture.width * 3]);
  png_write_end(png, nullptr);
  return true;
}

}  // namespace

std::string encode_png(const Picture& picture) {
  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
  png_infop info = png_create_info_struct(png);
  std::string file;
  const bool written = info != nullptr && write_png(png, info, picture, file);
  png_destroy_write_struct(&png, &info);
  if (!written) throw Error("cannot encode a {}x{} frame as PNG", picture.width, picture.height);
  return file;
}

}  // namespace dtexl
