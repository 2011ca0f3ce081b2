#include "server/region/preview/job.hpp"

#include "base/bundle.hpp"
#include "base/bytes.hpp"
#include "base/findings.hpp"
#include "export/write_archive.hpp"
#include "mesh/gate/options.hpp"
#include "mesh/gate/policy.hpp"

namespace meshsmith::preview {

Bytes write_job(const Job& job) {
    // The folder's path need not be UTF-8, so it cannot go in the JSON.
    std::vector<ByteView> pieces{bytes_of(job.folder.native())};
    pieces.append_range(job.files);
    return write_bundle(Json::object({{"name", job.name},
                                      {"paths", job.paths},
                                      {"model", job.model},
                                      {"options", json_of(job.options)},
                                      {"unit", Json(job.unit)},
                                      {"zUp", job.up ? Json(*job.up == import::Up::z) : Json()},
                                      {"policy", json_of(job.policy)},
                                      {"mayImport", job.may_import},
                                      {"memoryBytes", job.limits.memory_bytes},
                                      {"milliseconds", job.limits.time.count()}}),
                        pieces);
}

Job read_job(ByteView bytes) {
    const Bundle bundle = read_bundle(bytes).value();
    const JsonView head = bundle.head.root;
    Job job{.name = std::string(head["name"].text().value()),
            .model = std::string(head["model"].text().value()),
            .options = parse_options(head["options"]).value(),
            .unit = head["unit"].number(),
            .up = head["zUp"].boolean().transform([](bool is_z) { return is_z ? import::Up::z : import::Up::y; }),
            .policy = read_policy(head["policy"]).value(),
            .may_import = head["mayImport"].boolean().value(),
            .limits = {.memory_bytes = head["memoryBytes"].whole_number().value(),
                       .time = std::chrono::milliseconds(head["milliseconds"].whole_number().value())},
            .folder = text_of(bundle.files.at(0))};
    for (const JsonView& path : head["paths"].items()) {
        job.paths.emplace_back(path.text().value());
        job.files.push_back(bundle.files.at(job.paths.size()));
    }
    return job;
}

Bytes write_result(std::string_view name, ByteView source, bool is_imported, const Converted& conversion) {
    std::array exhibits{archive::ArchivedModel{.name = std::string(name), .converted = conversion}};
    archive::arrange(exhibits, glm::dvec3(128, 128, 25));
    const Bytes oar = write_archive(archive::Kind::oar, exhibits, name);
    const Bytes iar = write_archive(archive::Kind::iar, exhibits, name);

    Json names = Json::array({"source.glb", "model.oar", "model.iar"});
    std::vector<ByteView> files{source, oar, iar};
    for (const Rendition& rendition : conversion.renditions) {
        names.push_back(rendition.file);
        files.emplace_back(rendition.bytes);
    }
    return write_bundle(Json::object({{"manifest", json_of(conversion.manifest)},
                                      {"refusals", Json::array()},
                                      {"warnings", json_of(conversion.manifest.warnings)},
                                      {"imported", is_imported},
                                      {"files", names}}),
                        files);
}

Bytes write_refusal(const Verdict& verdict) {
    return write_bundle(json_of(verdict), {});
}

}  // namespace meshsmith::preview
