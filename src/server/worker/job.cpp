#include "server/worker/job.hpp"

#include <glm/gtc/quaternion.hpp>

#include "base/bundle.hpp"
#include "base/bytes.hpp"
#include "base/findings.hpp"
#include "mesh/convert/converted.hpp"
#include "mesh/gate/options.hpp"
#include "mesh/gate/policy.hpp"
#include "os/child.hpp"
#include "server/protocol/object.hpp"

namespace meshsmith::worker {
namespace {

std::unexpected<Verdict> unusable(std::string_view why) {
    return refused({.code = Code::conversion_failed,
                    .message = std::string(why),
                    .remedy = "Ask the grid's operator to run the same release on the grid and its workers."});
}

/// A viewer's linkset keeps its colours and textures on the prims, so its modern form is made of all its files.
Result<Converted> convert_object(const Bundle& job, const Policy& policy) {
    const auto json = parse_json(text_of(job.files.front()));
    const auto object = protocol::read_object(json ? json->root : JsonView{});
    if (!object) return unusable(object.error());
    std::vector<MeshPrim> prims;
    for (const protocol::ObjectPrim& entry : object->prims) {
        Pose& pose = prims.emplace_back(entry.prim).pose;
        pose.position = object->rotation * pose.position;
        pose.rotation = object->rotation * pose.rotation;
    }
    const std::vector<JsonView> ids = job.head.root["ids"].items();
    const auto find = [&](std::string_view id) -> std::optional<Bytes> {
        for (std::size_t i = 0; i < ids.size() && i + 1 < job.files.size(); ++i)
            if (ids[i].text() == id) return Bytes(job.files[i + 1].begin(), job.files[i + 1].end());
        return std::nullopt;
    };
    return assemble_worn_glb(prims, find, policy).transform([&](Assembly assembly) {
        Converted converted{.manifest = {.warnings = std::move(assembly.warnings)}};
        converted.manifest.model = converted.add("gltf", "model", std::move(assembly.glb));
        converted.set_source("object", job.files.front());
        return converted;
    });
}

Result<Converted> convert_by_type(const Bundle& job, const Options& options, const Policy& policy) {
    const auto type = job.head.root["type"].text();
    const ByteView file = job.files.front();
    if (type == "object") return convert_object(job, policy);
    if (type == "derived-collision") return convert_collision(file, Substitute::derived, options, policy);
    if (type == "bounding-hull") return convert_collision(file, Substitute::bounding_hull, options, policy);
    return convert_upload(file, options, policy);
}

}  // namespace

Result<Bytes> convert_job(ByteView job) {
    const std::optional<Bundle> bundle = read_bundle(job);
    if (!bundle || bundle->files.empty()) return unusable("The worker could not read its job.");
    const JsonView head = bundle->head.root;
    const Result<Options> options = parse_options(head["options"]);
    const Result<Policy> policy = read_policy(head["policy"]);
    if (!options || !policy) return unusable("The worker does not know the options or the policy of this upload.");

    const Result<Converted> conversion = convert_by_type(*bundle, *options, *policy);
    if (!conversion) return std::unexpected(conversion.error());
    Json entries = Json::array();
    std::vector<ByteView> files;
    for (const Rendition& rendition : conversion->renditions) {
        entries.push_back(Json::object({{"kind", rendition.kind}, {"id", rendition.id}}));
        files.emplace_back(rendition.bytes);
    }
    return write_bundle(Json::object({{"manifest", json_of(conversion->manifest)}, {"renditions", entries}}), files);
}

void run_as_child() {
    // A region's simulation on the same machine must not wait for a core.
    constexpr int niceness = 10;
    const auto convert = [](ByteView job) -> os::ChildAnswer {
        Result<Bytes> result = convert_job(job);
        if (result) return {.output = std::move(*result)};
        return {.output = Bytes(std::from_range, bytes_of(json_of(result.error()).compact())), .status = 1};
    };
    os::answer_parent(convert, niceness);
}

}  // namespace meshsmith::worker
