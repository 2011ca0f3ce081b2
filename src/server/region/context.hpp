#pragma once

#include <semaphore>

#include "server/region/cache.hpp"
#include "server/region/grid_link.hpp"
#include "server/region/rate.hpp"

namespace meshsmith::preview {
class Previews;
}

namespace meshsmith::scene {
struct Scene;
}

namespace meshsmith::region {

inline constexpr std::chrono::milliseconds time_for_a_token{50};

/// A ticket that has been checked. Checking its signature costs ten times as much as the rest of a fetch.
struct Pass {
    std::string text;
    protocol::Ticket ticket;
    std::weak_ptr<const Terms> terms;  ///< It holds only while they do.
};

/// By the SHA-256 of what was shown, so that the time of a search tells nothing of a secret.
using Passes = LruCache<std::string, Pass>;
inline constexpr std::uint64_t most_bytes_of_passes = 16 << 20;

/// What a region's routes share.
struct Context {
    Settings settings;  ///< Its URLs are set, and end in no slash.
    Bytes sealing_key;
    http::Metrics metrics;
    GridLink grid{settings, metrics};
    Cache cache{settings.cache_bytes};
    Passes bearers{most_bytes_of_passes};
    Passes capabilities{most_bytes_of_passes};
    RateLimit uploads{settings.uploads_a_minute};
    RateLimit first_steps{settings.uploads_a_minute};  ///< Apart, so that a viewer's two steps count as one upload.
    RateLimit prim_time{std::chrono::seconds(30) / time_for_a_token};  ///< Spent on making new prims, each minute.

    /// Turns at parsing and checking a viewer's model, or making a prim, which can take many times its size in memory.
    std::counting_semaphore<> model_turns{4};

    std::shared_ptr<scene::Scene> scene;
    std::shared_ptr<preview::Previews> previews;
};

}  // namespace meshsmith::region
