#include "mesh/formats/opensim/provenance.hpp"

#include "base/json_fields.hpp"

namespace meshsmith::opensim {
namespace {

constexpr std::string_view provenance_key = "meshsmithArchive";

}  // namespace

void json_fields(Provenance::Object& object, auto&& field) {
    field("number", object.number);
    field("name", object.name);
    field("rigged", object.is_rigged);
}

void json_fields(Provenance::Prim& prim, auto&& field) {
    field("node", prim.node);
    field("name", prim.name);
    field("object", prim.object);
}

void json_fields(Provenance& provenance, auto&& field) {
    field("origin", provenance.origin, Omit::if_empty);
    field("objects", provenance.objects);
    field("prims", provenance.prims);
}

Json extras_of(const Provenance& provenance) {
    Json extras;
    extras[provenance_key] = write_fields(provenance);
    return extras;
}

std::optional<Provenance> read_provenance(JsonView extras) {
    if (!extras[provenance_key].is_object()) return std::nullopt;
    auto provenance = read_fields<Provenance>(extras[provenance_key]);
    constexpr double farthest = 1e8;
    if (provenance.origin && !(glm::length(*provenance.origin) < farthest)) provenance.origin.reset();
    return provenance;
}

}  // namespace meshsmith::opensim
