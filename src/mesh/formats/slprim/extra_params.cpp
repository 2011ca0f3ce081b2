#include "mesh/formats/slprim/extra_params.hpp"

#include "base/bytes.hpp"
#include "mesh/formats/llsd/value.hpp"

namespace meshsmith::slprim {
namespace {

enum class Parameter : std::uint16_t { sculpt = 0x30, render_materials = 0x80 };

/// Appends one parameter, and counts it in the list's first byte.
void add_parameter(Bytes& parameters, Parameter type, ByteView data) {
    ++parameters.front();
    append_little(parameters, type);
    append_little(parameters, static_cast<std::uint32_t>(data.size()));
    append(parameters, data);
}

}  // namespace

Bytes write_extra_params(const Sculpt& sculpt, std::span<const FaceLook> faces) {
    Bytes parameters(1);
    if (!sculpt.asset.empty()) {
        Bytes data;
        append(data, llsd::uuid_from(sculpt.asset));
        data.push_back(sculpt.type);
        add_parameter(parameters, Parameter::sculpt, data);
    }
    Bytes materials(1);
    for (std::size_t face = 0; face < faces.size(); ++face) {
        if (faces[face].material.empty()) continue;
        ++materials.front();
        materials.push_back(static_cast<std::uint8_t>(face));
        append(materials, llsd::uuid_from(faces[face].material));
    }
    if (materials.front() > 0) add_parameter(parameters, Parameter::render_materials, materials);
    return parameters;
}

}  // namespace meshsmith::slprim
