#include <numeric>

#include "import/reader/repair/steps.hpp"

namespace meshsmith::import::repairs {
namespace {

bool is_finite(const Vec4& value) {
    return std::isfinite(value.x) && std::isfinite(value.y) && std::isfinite(value.z) && std::isfinite(value.w);
}

/// Clients and the validator read bounds as floats, so further digits do not count.
bool declares(JsonView bound, const Vec3& measured) {
    const std::vector<JsonView> items = bound.items();
    for (int k = 0; k < 3 && items.size() == 3; ++k) {
        const auto value = items[k].number();
        if (!value || std::abs(*value) > std::numeric_limits<float>::max() || static_cast<float>(*value) != measured[k])
            return false;
    }
    return items.size() == 3;
}

/// Of the values as stored, which is what glTF declares even where they are normalised.
std::optional<Box> measure(gltf::Accessor accessor) {
    accessor.normalized = false;
    const auto values =
        accessor.width == 3 && accessor.component != gltf::Component::u32 ? read_all(accessor) : std::nullopt;
    if (!values || !std::ranges::all_of(*values, is_finite)) return std::nullopt;
    Box box;
    for (const Vec4& value : *values) box.add(Vec3(value));
    return box;
}

}  // namespace

std::optional<std::vector<Vec4>> read_all(const gltf::Accessor& accessor) {
    // An accessor of zeros has no bytes to hold its count to.
    constexpr std::size_t most_zeros = 1 << 22;
    if (!accessor.readable || accessor.count == 0 || accessor.width > 4) return std::nullopt;
    if (accessor.data.empty() && accessor.count > most_zeros) return std::nullopt;
    std::vector<Index> elements(accessor.count);
    std::iota(elements.begin(), elements.end(), 0);
    return gltf::read_vectors<Vec4>(accessor, elements);
}

void correct_bounds(Asset& asset, Accessors accessors) {
    const std::vector<JsonView> declared = asset.root()["accessors"].items();
    Indices seen;
    std::vector<std::string> places;
    each_primitive(asset, [&](JsonView primitive, Json&, const std::string& where) {
        std::vector<JsonView> owners = primitive["targets"].items();
        owners.push_back(primitive["attributes"]);
        for (const JsonView& owner : owners) {
            const auto index = index_in(owner["POSITION"], accessors.size());
            const auto box = index && seen.insert(*index).second ? measure(accessors[*index]) : std::nullopt;
            if (!box || (declares(declared[*index]["min"], box->low) && declares(declared[*index]["max"], box->high)))
                continue;
            const auto written = [&](const Vec3& corner) {
                return accessors[*index].component == gltf::Component::f32 ? Json(DVec3(corner))
                                                                           : Json(glm::ivec3(corner));
            };
            asset.json["accessors"].at(*index)["min"] = written(box->low);
            asset.json["accessors"].at(*index)["max"] = written(box->high);
            if (places.empty() || places.back() != where) places.push_back(where);
        }
    });
    if (places.empty()) return;
    note_change(asset, {.code = Code::bounds_corrected,
                        .message = concat("The declared bounds of ", counted(places.size(), "primitive"),
                                          " were missing or differed from the vertices, and are now measured."),
                        .where = listed(places),
                        .found = figure(places.size())});
    refresh(asset);
}

void zero_non_finite(Asset& asset, Accessors accessors) {
    Indices seen;
    bool edited = false;
    each_primitive(asset, [&](JsonView primitive, Json&, const std::string& where) {
        for (const auto& [name, value] : primitive["attributes"].members()) {
            const auto index = index_in(value, accessors.size());
            if (!index || (name != "NORMAL" && !name.starts_with("TEXCOORD_")) || !seen.insert(*index).second) continue;
            const auto values = read_all(accessors[*index]);
            const std::size_t broken = values ? values->size() - std::ranges::count_if(*values, is_finite) : 0;
            if (broken == 0) continue;
            Bytes bytes;
            for (const Vec4& element : *values)
                for (std::size_t k = 0; k < accessors[*index].width; ++k)
                    append_little(bytes, is_finite(element) ? element[static_cast<int>(k)] : 0.0F);
            const std::size_t view = add_view(asset, keep(asset, std::move(bytes)), gltf::Target::vertices);
            Json& accessor = asset.json["accessors"].at(*index);
            for (const std::string_view stale : {"byteOffset", "sparse", "min", "max"}) accessor.erase(stale);
            accessor["bufferView"] = view;
            note_change(asset, {.code = Code::file_repaired,
                                .message = concat("In ", in_quotes(name), ", zero took the place of ",
                                                  counted(broken, "value"), " that held no number."),
                                .where = where,
                                .found = figure(broken)});
            edited = true;
        }
    });
    if (edited) refresh(asset);
}

}  // namespace meshsmith::import::repairs
