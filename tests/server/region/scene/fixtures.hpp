#pragma once

#include "meshsmith/convert.hpp"
#include "server/grid/site.hpp"
#include "server/region/fixtures.hpp"
#include "support/testing.hpp"

namespace meshsmith::testing::scenes {

using namespace regions;

/// JSON that is read by paths such as "prims/0/assetId".
struct Seen {
    JsonDocument document;

    [[nodiscard]] JsonView at(std::string_view path) const;
    /// What is not text is given as JSON.
    [[nodiscard]] std::string operator[](std::string_view path) const;
    [[nodiscard]] double number(std::string_view path) const { return at(path).number().value(); }
    [[nodiscard]] DVec3 vector(std::string_view path) const;
};

/// Across X, 0.4 by 6 by 3 m. Its door is from 1 to 2.2 m along Y from its middle, and 2.1 m high.
[[nodiscard]] const Bytes& wall_glb();

/// 2 by 4 by 6 m, and far off centre: a slab 1 m thick, and a post 1 m square on its corner of least X and Y.
[[nodiscard]] const Bytes& post_glb();

/// A real grid and a real region. The user is Ada unless another is named.
class Stage : public ::testing::Test {
protected:
    Stage();

    void restart_region();

    Response send(std::string method, std::string_view path, std::string_view body = "", std::string_view user = "Ada");
    /// Throws unless it succeeds.
    Seen ask(std::string method, std::string_view path, std::string_view body = "");
    Bytes asset(std::string_view id, std::string_view user = "Ada");
    std::string capability(std::string_view name, std::string_view user = "Ada");

    // These give the item's id.
    std::string upload(ByteView glb, std::string_view query = "");
    std::string upload_as_viewer(const Bytes& mesh, llsd::Array instances, llsd::Array textures = {});
    /// Gives the asset's id.
    std::string upload_texture(const Bytes& codestream);

    // These give the object's id. `more` is the other members of the request.
    std::string rez(std::string_view request);
    std::string rez_item(std::string_view item, std::string_view more);
    Seen object(std::string_view id) { return ask("GET", concat("objects/", id)); }
    /// Once its collision has stopped preparing, which must be with that `state`.
    Seen settled(std::string_view id, std::string_view state = "ready");
    Seen change(std::string_view id, std::string_view request, std::string_view state = "ready");

    /// Of up to 20 m.
    Seen cast(const DVec3& origin, const DVec3& direction, double radius = 0);
    /// -1 if nothing is hit.
    double reach(const DVec3& origin, const DVec3& direction, double radius = 0);
    /// Of whatever is highest there, below 19 m.
    double height_at(double x, double y);

    /// Takes the next job as an earlier generator's worker would, and gives its lease.
    std::string lease_job();
    void deliver(std::string_view lease, const Conversion& conversion);
    void fail_job(std::string_view lease, std::string_view refusals);
    std::size_t queued_jobs();

    Policy policy;  ///< Change it only while the region and the worker are stopped.
    testing::Site site;
    Scratch scratch;
    region::Settings settings;
    std::optional<region::Region> region;

private:
    Response as_worker(std::string_view path, std::string_view body);
};

}  // namespace meshsmith::testing::scenes
