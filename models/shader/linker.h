#pragma once

#include "models/shader/builder.h"

namespace dtexl::tgsi {

/// Drops the operations that nothing depends on, and gives each value that remains a place, reusing planes.
/// An input that is not needed gets `unread_plane`.
Code link(Graph graph);

}  // namespace dtexl::tgsi
