#include "import/fixtures.hpp"

#include "mesh/formats/gltf/container.hpp"

namespace meshsmith::testing {

std::vector<std::string> Import::codes(std::string_view list) const {
    std::vector<std::string> found;
    for (const JsonView& finding : report.root[list].items()) found.emplace_back(finding["code"].text().value());
    return found;
}

JsonDocument Import::gltf() const {
    if (glb.empty()) throw std::runtime_error(text());
    return parse_json(gltf::split_glb(glb).value().json).value();
}

Import run_import(const std::string& file, const std::vector<std::string>& options) {
    const Scratch scratch;
    std::vector<std::string> words{"import", file, "-o", scratch.path("out.glb"), "--json"};
    words.append_range(options);
    const Exit exit = run_meshsmith(words);
    const auto report = parse_json(exit.out);
    if (!report) throw std::runtime_error(exit.out + exit.err);
    return {.status = exit.status,
            .report = *report,
            .glb = exit.status == 0 ? read_bytes(scratch.path("out.glb")) : Bytes()};
}

}  // namespace meshsmith::testing
