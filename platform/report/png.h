#pragma once

#include <string>

#include "platform/driver/driver.h"

namespace dtexl {

/// The bytes of a PNG file. It favours speed over size.
std::string encode_png(const Picture& picture);

}  // namespace dtexl
