#include "physics/jolt/library.hpp"

#include <mutex>

#include <Jolt/Core/Factory.h>
#include <Jolt/RegisterTypes.h>

#include "base/text.hpp"

namespace meshsmith::physics {

std::string engine_name() {
    return concat("Jolt ", JPH_VERSION_MAJOR, ".", JPH_VERSION_MINOR, ".", JPH_VERSION_PATCH);
}

void engine::start_jolt() {
    static std::once_flag started;
    std::call_once(started, [] {
        // A host that uses Jolt itself keeps its own allocator.
        if (JPH::Factory::sInstance != nullptr) return;
        JPH::RegisterDefaultAllocator();
        // Never freed, since a shape may live until the program's last destructor.
        JPH::Factory::sInstance = new JPH::Factory;
        JPH::RegisterTypes();
    });
}

}  // namespace meshsmith::physics
