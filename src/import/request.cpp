#include "import/request.hpp"

#include "base/bundle.hpp"
#include "base/bytes.hpp"
#include "base/findings.hpp"
#include "base/json_fields.hpp"
#include "mesh/gate/policy.hpp"

namespace meshsmith::import {

void json_fields(ImportSummary::UnitUsed& unit, auto&& field) {
    field("metres", unit.metres);
    field("from", unit.from);
}

void json_fields(ImportSummary::UpUsed& up, auto&& field) {
    field("axis", up.axis);
    field("from", up.from);
}

void json_fields(ImportSummary::RigSize& rig, auto&& field) {
    field("skins", rig.skins);
    field("joints", rig.joints);
}

void json_fields(ImportSummary& summary, auto&& field) {
    field("format", summary.format);
    field("model", summary.model);
    field("unit", summary.unit);
    field("up", summary.up);
    field("size", summary.size);
    field("triangles", summary.triangles);
    field("lowerLevels", summary.lower_levels);
    field("collisionProxies", summary.collision_proxies);
    field("materials", summary.materials);
    field("images", summary.images);
    field("animations", summary.animations);
    field("rig", summary.rig);
    field("sideFiles", summary.side_files);
    field("bytes", summary.bytes);
}

Json json_of(const ImportSummary& summary) {
    return write_fields(summary);
}

std::optional<double> metres_in(std::string_view unit) {
    for (const auto& [name, metres] : units)
        if (name == unit) return metres;
    return std::nullopt;
}

Bytes write_request(const Request& request) {
    const Choices& choices = request.choices;
    const Json head = Json::object({{"unit", Json(choices.unit)},
                                    {"zUp", choices.up ? Json(*choices.up == Up::z) : Json()},
                                    {"objects", choices.objects},
                                    {"jointPositions", choices.joint_positions},
                                    {"policy", json_of(request.policy)},
                                    {"listsOnly", request.lists_only}});
    // A path need not be UTF-8, so it cannot go in the JSON.
    std::vector<ByteView> paths{bytes_of(request.file.native()), bytes_of(choices.drop.native())};
    for (const std::filesystem::path& folder : choices.texture_folders) paths.push_back(bytes_of(folder.native()));
    return write_bundle(head, paths);
}

Request read_request(ByteView bytes) {
    const Bundle bundle = read_bundle(bytes).value();
    const JsonView head = bundle.head.root;
    Request request{.file = text_of(bundle.files.at(0)),
                    .choices = {.unit = head["unit"].number(),
                                .up = head["zUp"].boolean().transform([](bool is_z) { return is_z ? Up::z : Up::y; }),
                                .drop = text_of(bundle.files.at(1)),
                                .joint_positions = head["jointPositions"].boolean().value()},
                    .policy = read_policy(head["policy"]).value(),
                    .lists_only = head["listsOnly"].boolean().value()};
    for (const ByteView folder : std::span(bundle.files).subspan(2))
        request.choices.texture_folders.emplace_back(text_of(folder));
    for (const JsonView& object : head["objects"].items()) request.choices.objects.emplace_back(object.text().value());
    return request;
}

Bytes write_answer(const Result<Imported>& answer) {
    if (!answer) return write_bundle(json_of(answer.error()), {});
    return write_bundle(Json::object({{"summary", json_of(answer->summary)},
                                      {"listing", answer->listing},
                                      {"warnings", json_of(answer->warnings)}}),
                        std::array{ByteView(answer->glb)});
}

std::optional<Result<Imported>> read_answer(ByteView bytes) {
    const std::optional<Bundle> bundle = read_bundle(bytes);
    if (!bundle) return std::nullopt;
    Verdict verdict{.refusals = read_findings(bundle->head.root["refusals"]),
                    .warnings = read_findings(bundle->head.root["warnings"])};
    if (!verdict.accepted()) return Result<Imported>(std::unexpect, std::move(verdict));
    if (bundle->files.size() != 1) return std::nullopt;
    return Imported{.glb = {std::from_range, bundle->files[0]},
                    .summary = read_fields<ImportSummary>(bundle->head.root["summary"]),
                    .listing = bundle->head.root["listing"].copy(),
                    .warnings = std::move(verdict.warnings)};
}

}  // namespace meshsmith::import
