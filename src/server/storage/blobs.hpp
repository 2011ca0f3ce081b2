#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>

#include "meshsmith/bytes.hpp"

namespace meshsmith::storage {

/// Whether bytes must survive a loss of power, or can be made again.
enum class Durability { durable, replaceable };

/// Bytes by UUID, for any threads. It knows nothing of checksums. Absence is a value; failures are thrown as `Outage`.
class Blobs {
public:
    using Visit = std::function<void(const std::string& id, std::chrono::system_clock::time_point written)>;

    virtual ~Blobs() = default;

    /// Across a network a call may be slow, may take effect after it has failed, and may bring other bytes than
    /// those that are kept.
    [[nodiscard]] virtual bool is_remote() const = 0;

    virtual void put(std::string_view id, ByteView bytes, Durability durability) const = 0;
    virtual void make_durable(std::string_view id) const = 0;
    [[nodiscard]] virtual std::optional<Bytes> get(std::string_view id) const = 0;
    [[nodiscard]] virtual std::optional<std::uint64_t> size_of(std::string_view id) const = 0;
    virtual void remove(std::string_view id) const = 0;
    /// The same for one that nothing names, which is left for collection if that fails.
    virtual void discard(std::string_view id) const noexcept = 0;

    /// Visits each blob. Whatever else is kept beside them is passed over.
    virtual void for_each(const Visit& visit) const = 0;
};

}  // namespace meshsmith::storage
