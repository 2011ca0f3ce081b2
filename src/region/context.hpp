#pragma once

#include <semaphore>

#include "region/cache.hpp"
#include "region/grid_link.hpp"
#include "region/rate.hpp"

namespace meshsmith::scene {
struct Scene;
}

namespace meshsmith::region {

inline constexpr std::chrono::milliseconds time_for_a_token{50};

/// What a region's routes share.
struct Context {
    Settings settings;  ///< Its URLs are set, and end in no slash.
    Bytes sealing_key;
    net::Metrics metrics;
    GridLink grid{settings, metrics};
    Cache cache{settings.cache_bytes};
    RateLimit uploads{settings.uploads_a_minute};
    RateLimit first_steps{settings.uploads_a_minute};  ///< Apart, so that a viewer's two steps count as one upload.
    RateLimit prim_time{std::chrono::seconds(30) / time_for_a_token};  ///< Spent on making new prims, each minute.

    /// Turns at parsing and checking a viewer's model, or making a prim, which can take many times its size in memory.
    std::counting_semaphore<> model_turns{4};

    std::shared_ptr<scene::Scene> scene;
};

}  // namespace meshsmith::region
