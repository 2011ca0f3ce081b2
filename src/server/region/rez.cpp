#include "server/region/rez.hpp"

#include <glm/gtc/quaternion.hpp>

#include "base/bytes.hpp"
#include "base/findings.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"
#include "mesh/prim/description.hpp"
#include "server/region/fetch.hpp"

namespace meshsmith::region {
namespace {

using scene::Fields;
using scene::invalid;
using scene::Prim;

/// An item or a prim, with its prims in its own root's frame.
struct Piece {
    std::string name;
    std::string description;
    glm::dquat rotation{1, 0, 0, 0};
    std::vector<Prim> prims;
};

std::unexpected<http::Response> refusal(const Verdict& verdict) {
    const Finding& first = verdict.refusals.front();
    return std::unexpected(
        http::problem(422, "refused", concat(first.message, " ", first.remedy),
                      {{"refusals", json_of(verdict.refusals)}, {"warnings", json_of(verdict.warnings)}}));
}

/// A GLB's faces are not kept: they are read from its manifest of the moment.
Prim prim_of_item(JsonView json) {
    Fields fields(json);
    const auto vector = [&](std::string_view key) { return fields.vector_within(key, 1e30).value_or(DVec3(0)); };
    Prim prim{.box = {.center = vector("referenceCenter"), .extent = vector("referenceExtent")}};
    if (json["shapeType"].exists()) {
        prim.placed = protocol::read_prim(json).value();
    } else {
        prim.placed = {.prim = {.mesh = fields.id("assetId").value(), .pose = {.scale = vector("scale")}},
                       .shape_type = "prim"};
    }
    return prim;
}

struct Reader {
    Context& context;
    const http::Request& request;
    Findings warnings;

    scene::Answer<Piece> read_item(const std::string& id) {
        const Fetched fetched = fetch(context, concat("/region/items/", id), Content::changing, request);
        if (!fetched) return std::unexpected(fetched.error());
        const JsonDocument item = parse_json(text_of(fetched->body.bytes)).value();
        Fields fields(item.root);
        Piece piece{.name = fields.text("name").value_or(""),
                    .description = fields.text("description").value_or(""),
                    .rotation = fields.rotation("rotation").value()};
        for (const JsonView& prim : item.root["prims"].items()) piece.prims.push_back(prim_of_item(prim));
        if (!piece.prims.empty()) return piece;
        return invalid(concat("The item ", in_quotes(piece.name), " is a ", fields.text("type").value_or(""),
                              ", which cannot be rezzed. Give a model's itemId."));
    }

    scene::Answer<Piece> read_prim(JsonView json) {
        const Result<prim::Description> description = prim::read_description(json);
        if (!description) return refusal(description.error());
        warnings.append_range(description->warnings);
        const std::string map = lower_case(description->map_name);
        if (!map.empty() && !is_uuid(map))
            return invalid("sculpt_map must be the asset id of a texture that you have uploaded.");
        const protocol::ObjectPrim placed{.prim = {.mesh = map, .pose = {.scale = description->scale}},
                                          .shape_type = "prim"};
        return Piece{.name = "Object", .prims = {{.placed = placed, .shape = description->shape}}};
    }

    scene::Answer<Piece> read_piece(Fields& fields) {
        const std::optional<std::string> item = fields.id("itemId");
        const JsonView prim = fields.any("prim");
        if (item && !prim.exists()) return read_item(*item);
        if (prim.exists() && !fields.any("itemId").exists()) return read_prim(prim);
        return invalid("Give either itemId, the UUID of an item, or prim, a prim's shape.");
    }

    scene::Answer<void> add_link(JsonView json, std::size_t index, std::vector<Prim>& prims) {
        Fields fields(json, concat("links[", index, "]."));
        fields.require({"position"});
        const DVec3 position = fields.vector_within("position", scene::longest_link).value_or(DVec3(0));
        const std::optional<glm::dquat> given_rotation = fields.rotation("rotation");
        scene::Answer<Piece> piece = read_piece(fields);
        if (!piece) return std::unexpected(piece.error());
        if (const auto scale = scene::read_scale(fields)) std::ignore = scene::resize(piece->prims, *scale, fields);
        if (const auto read = fields.finish(); !read) return invalid(read.error());

        const glm::dquat rotation = given_rotation.value_or(piece->rotation);
        for (Prim& prim : piece->prims) {
            Pose& pose = prim.placed.prim.pose;
            pose.position = position + rotation * pose.position;
            pose.rotation = rotation * pose.rotation;
            prims.push_back(std::move(prim));
        }
        if (prims.size() <= protocol::max_linkset_prims) return {};
        return invalid(concat("An object may have ", protocol::max_linkset_prims, " prims. Link fewer."));
    }
};

/// One prim can take half a second to make, so a user pays for the time.
scene::Answer<void> pay_for(Context& context, const http::Request& request, scene::Clock::duration taken) {
    for (auto owed = taken / time_for_a_token; owed > 0; --owed) {
        const int seconds = context.prim_time.take(request.caller, context.settings.clock());
        if (seconds == 0) continue;
        http::Response response = http::problem(
            429, "rate_limited", "You have had many new shapes made. Ask again shortly: those that are done are kept.");
        response.headers.emplace_back("Retry-After", concat(std::max(seconds, 5)));
        return std::unexpected(std::move(response));
    }
    return {};
}

scene::Answer<scene::Library::Lease> make_prim(Context& context, const http::Request& request,
                                               const scene::Want& want) {
    scene::Library& library = context.scene->library;
    if (auto lease = library.lease_if_made(want)) return lease;
    const Fetched map = want.asset.empty() ? Answer{}
                                           : fetch(context, concat("/region/viewer-assets/j2c-texture/", want.asset),
                                                   Content::changing, request);
    if (!map) return std::unexpected(map.error());
    if (request.is_abandoned())
        return std::unexpected(http::try_later("region_busy", "The region is stopping. Try again shortly.", 5));
    context.model_turns.acquire();
    const std::shared_ptr<void> turn(nullptr, [&](void*) { context.model_turns.release(); });
    const auto began = scene::Clock::now();
    const Result<Conversion> conversion = scene::convert_unit_prim(*want.shape, map->body.bytes, library.policy());
    const auto paid = pay_for(context, request, scene::Clock::now() - began);
    if (!conversion) return refusal(conversion.error());
    scene::Library::Lease lease = library.lease(want, *conversion);
    return paid.transform([&] { return lease; });
}

/// Last, since it is the only costly step.
scene::Answer<Draft> make_prims(Context& context, const http::Request& request, Draft draft) {
    if (const std::scoped_lock lock(context.scene->mutex); auto full = check_room(*context.scene))
        return std::unexpected(std::move(*full));
    for (const Prim& prim : draft.object.prims) {
        const scene::Want want = own_want(prim);
        if (!prim.shape || draft.made.contains(key_of(want))) continue;
        const auto lease = make_prim(context, request, want);
        if (!lease) return std::unexpected(lease.error());
        draft.made[key_of(want)] = *lease;
        if (const scene::Library::Held held = context.scene->library.holding(*lease))
            for (const JsonDocument dossier = parse_json(held->dossier).value();
                 const JsonView& warning : dossier.root["manifest"]["warnings"].items())
                draft.warnings.push_back(warning.copy());
    }
    return draft;
}

}  // namespace

scene::Answer<Draft> read_rez(Context& context, const http::Request& request, JsonView json) {
    if (!json.is_object()) return invalid("The body must be a JSON object.");
    Reader reader{.context = context, .request = request};
    Fields fields(json);
    fields.require({"position"});
    scene::Answer<Piece> root = reader.read_piece(fields);
    if (!root) return std::unexpected(root.error());
    scene::Object object{.name = root->name,
                         .description = root->description,
                         .prims = std::move(root->prims),
                         .state = {.rotation = root->rotation}};
    // Before the links are added, since their sizes are given as they are to be.
    apply_change(fields, object);
    const JsonView links = fields.any("links");
    if (links.exists() && !links.is_array()) fields.refuse("links", "a list");
    if (const auto read = fields.finish(); !read) return invalid(read.error());

    const std::vector<JsonView> linked = links.items();
    for (std::size_t index = 0; index < linked.size(); ++index)
        if (const auto added = reader.add_link(linked[index], index, object.prims); !added)
            return std::unexpected(added.error());
    return make_prims(context, request, {.object = std::move(object), .warnings = json_of(reader.warnings)});
}

}  // namespace meshsmith::region
