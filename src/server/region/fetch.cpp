#include "server/region/fetch.hpp"

#include <thread>

#include "base/deadline.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"
#include "os/log.hpp"
#include "server/protocol/not_yet.hpp"
#include "server/region/access.hpp"
#include "server/region/scene/scene.hpp"

namespace meshsmith::region {
namespace {

using namespace std::chrono_literals;

constexpr protocol::Time fresh_milliseconds = 1000;
constexpr std::uint64_t hold_milliseconds = 3000;

struct Read {
    Context& context;
    const std::string& path;
    const http::Request& request;

    [[nodiscard]] std::optional<Answer> held() const {
        std::optional<Answer> answer = context.cache.find(path);
        const bool allowed = answer && (answer->owner.empty() || answer->owner == http::url_encoded(request.caller));
        return allowed ? answer : std::nullopt;
    }

    [[nodiscard]] bool is_fresh(const Answer& answer) const {
        return std::abs(context.settings.clock() - answer.confirmed) < fresh_milliseconds;
    }

    [[nodiscard]] Answer counted_as(const char* outcome, Answer answer) const {
        context.metrics.count("region_cache_reads_total", {{"outcome", outcome}});
        return answer;
    }

    /// What the scene shows is open to all its users, and needs no grid.
    [[nodiscard]] std::optional<Answer> in_scene() const try {
        scene::Library& library = context.scene->library;
        const std::optional<scene::HeldFile> file = library.find(path);
        if (!file) return std::nullopt;
        if (const auto answer = context.cache.find(file->sha256)) return counted_as("scene", *answer);
        std::optional<Bytes> bytes = library.read(path, *file);
        if (!bytes) return std::nullopt;
        const Answer answer{
            .body = http::body_of(std::move(*bytes)), .type = file->type, .etag = concat("\"", file->sha256, "\"")};
        context.cache.keep(file->sha256, answer);
        return counted_as("scene", answer);
    } catch (const storage::Outage& outage) {
        os::log(os::Level::error, "storage_failed", {{"cause", outage.what()}});
        return std::nullopt;
    }

    /// Of a 200. Nothing if its body is not what its ETag says.
    [[nodiscard]] std::optional<Answer> verify_and_keep(const http::Response& reply) const {
        const auto header = [&](std::string_view name) {
            return std::string(http::find(reply.headers, name).value_or(""));
        };
        const Answer answer{.body = reply.body,
                            .type = header("Content-Type"),
                            .etag = header("ETag"),
                            .owner = header("Meshsmith-Owner"),
                            .confirmed = context.settings.clock()};
        if (answer.etag != concat("\"", sha256(answer.body.bytes), "\"")) {
            os::log(os::Level::error, "checksum_mismatch", {{"path", path}});
            context.metrics.count("region_checksum_mismatches_total");
            return std::nullopt;
        }
        context.cache.keep(path, answer);
        return counted_as("fetched", answer);
    }

    [[nodiscard]] Fetched revalidate(Answer answer, Content content) const {
        const GridReply reply = context.grid.get_if_changed(path, ticket_of(request), answer.etag);
        if (!reply || (reply->status == 503 && content == Content::fixed)) return counted_as("stale", answer);
        if (reply->status == 200) {
            const std::optional<Answer> newer = verify_and_keep(*reply);
            return newer ? *newer : counted_as("stale", answer);
        }
        if (reply->status == 304) {
            if (const auto owner = http::find(reply->headers, "Meshsmith-Owner")) answer.owner = *owner;
            answer.confirmed = context.settings.clock();
            context.cache.keep(path, answer);
            return counted_as("confirmed", answer);
        }
        // A refused ticket says nothing about the answer.
        if (reply->status != 401) context.cache.drop(path);
        return std::unexpected(relayed(reply));
    }

    [[nodiscard]] Fetched fetch_missing() const {
        const auto place = context.grid.waiting_place();
        if (!place) return std::unexpected(relayed(std::unexpected(Outage::crowded)));
        const auto claim = context.cache.claim(path);
        if (!claim) context.cache.await_claimant(path);
        // Only a success can be shared, since a refusal may be of the other's ticket.
        if (const auto answer = held()) return counted_as("shared", *answer);

        const GridReply reply = context.grid.get(path, ticket_of(request), request);
        if (reply && reply->status == 404) {
            context.cache.drop(path);
            // The grid has never heard of a prim's glTF, which the scene makes again if it is lost.
            if (context.scene->library.expects(path))
                return std::unexpected(protocol::not_yet("The region is making it again. Ask again shortly.", true));
        }
        if (!reply || reply->status >= 400) return std::unexpected(relayed(reply));
        if (const auto answer = verify_and_keep(*reply)) return *answer;
        return std::unexpected(relayed(std::unexpected(Outage::failing)));
    }
};

bool is_nearly_ready(const Fetched& fetched) {
    return !fetched && fetched.error().status == 503 && json_in(fetched.error()).root["busy"].boolean() == true;
}

}  // namespace

Fetched fetch(Context& context, const std::string& path, Content content, const http::Request& request) {
    const Read read{.context = context, .path = path, .request = request};
    if (auto shown = read.in_scene()) return std::move(*shown);
    const std::optional<Answer> held = read.held();
    if (!held) return read.fetch_missing();
    if (content == Content::changing) return read.revalidate(*held, content);

    const auto claim = read.is_fresh(*held) ? nullptr : context.cache.claim(path);
    return claim ? read.revalidate(*held, content) : read.counted_as("hit", *held);
}

std::optional<Answer> fetch_at_once(Context& context, const std::string& path, const http::Request& request) {
    const Read read{.context = context, .path = path, .request = request};
    std::optional<scene::HeldFile> shown;
    if (!context.scene->library.try_find(path, shown)) return std::nullopt;
    std::optional<Answer> answer = shown ? context.cache.find(shown->sha256) : read.held();
    if (!answer || (!shown && !read.is_fresh(*answer))) return std::nullopt;
    return read.counted_as(shown ? "scene" : "hit", std::move(*answer));
}

Fetched fetch_patiently(Context& context, const std::string& path, const http::Request& request) {
    const Deadline deadline(hold_milliseconds);
    for (auto pause = 5ms;; pause = std::min(pause * 3 / 2, 100ms)) {
        Fetched fetched = fetch(context, path, Content::changing, request);
        if (!is_nearly_ready(fetched) || deadline.passed() || request.is_abandoned()) return fetched;
        // Holding is a courtesy, so it gives way before calls do.
        const auto place = context.grid.waiting_place(0.25);
        if (!place) return fetched;
        std::this_thread::sleep_for(pause);
    }
}

}  // namespace meshsmith::region
