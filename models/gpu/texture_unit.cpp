#include "models/gpu/texture_unit.h"

namespace dtexl {

TextureUnit::TextureUnit(Clocked& core, const TextureConfig& config, unsigned slots,
                         CounterRegistry& counters)
    : to_l1("to_l1", core.clock(), *this),
      core_(core),
      config_(config),
      reads_(slots),
      queue_(slots),
      group_{counters, "texture"} {
  due_.fill(no_slot);
  for (Read& read : reads_) {
    read.payload = &pool_.acquire();
    read.list = new LineList;  // the payload owns its extensions
    read.payload->set_extension(read.list);
  }
}

}  // namespace dtexl
