#include "server/region/preview/outcome.hpp"

#include "base/bundle.hpp"
#include "base/findings.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"

namespace meshsmith::preview {
namespace {

Outcome failure(std::string message, std::string remedy) {
    const Findings refusals{
        {.code = Code::conversion_failed, .message = std::move(message), .remedy = std::move(remedy)}};
    return {.state = "failed", .progress = 1, .refusals = meshsmith::json_of(refusals)};
}

std::optional<Outcome> read_output(const http::Body& output) {
    const auto bundle = read_bundle(output.bytes);
    if (!bundle) return std::nullopt;
    const JsonView head = bundle->head.root;
    const std::vector<JsonView> names = head["files"].items();
    if (names.size() != bundle->files.size()) return std::nullopt;
    Outcome outcome{.state = names.empty() ? "refused" : "ready",
                    .progress = 1,
                    .manifest = names.empty() ? Json() : head["manifest"].copy(),
                    .refusals = head["refusals"].copy(),
                    .warnings = head["warnings"].copy(),
                    .imported = head["imported"].boolean().value_or(false)};
    for (std::size_t i = 0; i < names.size(); ++i)
        outcome.files.emplace(names[i].text().value_or(""),
                              File{.body = {output.owner, bundle->files[i]}, .sha256 = sha256(bundle->files[i])});
    return outcome;
}

}  // namespace

Outcome outcome_of(os::ChildOutcome child, const os::ChildLimits& limits) {
    using os::Ending;
    if (child.ending == Ending::out_of_memory)
        return too_much(concat("The preview took more than ", grouped(limits.memory_bytes >> 20), " MiB of memory."));
    if (child.ending == Ending::out_of_time)
        return too_much(
            concat("The preview took longer than ", rounded(static_cast<double>(limits.time.count()) / 1000), " s."));
    if (child.ending == Ending::exited && child.number == 0)
        if (auto outcome = read_output(http::body_of(std::move(child.output)))) return std::move(*outcome);
    return failure("The converter failed on this model.",
                   "Try again. If it fails again, tell the region's operator, whose log says more.");
}

Outcome too_much(std::string excess) {
    return failure(std::move(excess),
                   "Give the model fewer triangles or smaller textures, or run `meshsmith convert --report` on your "
                   "own machine.");
}

Json json_of(const Outcome& outcome) {
    return Json::object({{"state", outcome.state},
                         {"progress", outcome.progress},
                         {"manifest", outcome.manifest},
                         {"refusals", outcome.refusals},
                         {"warnings", outcome.warnings},
                         {"imported", outcome.imported}});
}

}  // namespace meshsmith::preview
