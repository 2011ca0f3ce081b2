#include "import/request.hpp"

#include "base/bundle.hpp"
#include "base/bytes.hpp"
#include "base/findings.hpp"

namespace meshsmith::import {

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
                                    {"policy", to_json(request.policy)},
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
                                .drop = text_of(bundle.files.at(1))},
                    .policy = parse_policy(head["policy"].text().value()).value(),
                    .lists_only = head["listsOnly"].boolean().value()};
    for (const ByteView folder : std::span(bundle.files).subspan(2))
        request.choices.texture_folders.emplace_back(text_of(folder));
    for (const JsonView& object : head["objects"].items()) request.choices.objects.emplace_back(object.text().value());
    return request;
}

Bytes write_outcome(const Result<Imported>& outcome) {
    if (!outcome) return write_bundle(json_of(outcome.error()), {});
    return write_bundle(Json::object({{"warnings", json_of(outcome->warnings)}}),
                        std::array{bytes_of(outcome->summary), ByteView(outcome->glb)});
}

std::optional<Result<Imported>> read_outcome(ByteView bytes) {
    const std::optional<Bundle> bundle = read_bundle(bytes);
    if (!bundle) return std::nullopt;
    Verdict verdict{.refusals = read_findings(bundle->head.root["refusals"]),
                    .warnings = read_findings(bundle->head.root["warnings"])};
    if (!verdict.accepted()) return Result<Imported>(std::unexpect, std::move(verdict));
    if (bundle->files.size() != 2) return std::nullopt;
    return Imported{.glb = {std::from_range, bundle->files[1]},
                    .summary = std::string(text_of(bundle->files[0])),
                    .warnings = std::move(verdict.warnings)};
}

}  // namespace meshsmith::import
