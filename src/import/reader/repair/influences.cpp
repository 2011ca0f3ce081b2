#include "import/reader/repair/steps.hpp"

namespace meshsmith::import::repairs {
namespace {

constexpr std::size_t set_size = 4;

struct Influence {
    std::uint16_t joint = 0;
    float weight = 0;
};

/// A JOINTS_n attribute and its WEIGHTS_n.
struct Set {
    std::vector<Vec4> joints;
    std::vector<Vec4> weights;
};

struct Trimmed {
    std::vector<std::vector<std::uint16_t>> joints;  ///< By set.
    std::vector<std::vector<float>> weights;
    std::size_t vertices = 0;  ///< That lost something.
    std::size_t most_influences = 0;
    double worst_loss = 0;  ///< As a share of a vertex's weight.
};

/// The accessors of JOINTS_0, WEIGHTS_0, JOINTS_1 and so on, while there are both.
std::vector<std::size_t> skin_accessors(JsonView attributes, std::size_t accessors) {
    std::vector<std::size_t> found;
    for (std::size_t set = 0;; ++set) {
        const auto joints = index_in(attributes[concat("JOINTS_", set)], accessors);
        const auto weights = index_in(attributes[concat("WEIGHTS_", set)], accessors);
        if (!joints || !weights) return found;
        found.insert(found.end(), {*joints, *weights});
    }
}

/// None unless all can be read, and are of one length.
std::vector<Set> read_sets(const std::vector<std::size_t>& indices, Accessors accessors) {
    std::vector<Set> sets;
    for (std::size_t i = 0; i < indices.size(); i += 2) {
        const gltf::Accessor& joints = accessors[indices[i]];
        const gltf::Accessor& weights = accessors[indices[i + 1]];
        const std::size_t count = accessors[indices[0]].count;
        if (joints.width != set_size || weights.width != set_size || joints.count != count || weights.count != count)
            return {};
        auto joint_values = read_all(joints);
        auto weight_values = read_all(weights);
        if (!joint_values || !weight_values) return {};
        sets.push_back({.joints = std::move(*joint_values), .weights = std::move(*weight_values)});
    }
    return sets;
}

/// Each joint once.
std::vector<Influence> heaviest_first(const std::vector<Set>& sets, std::size_t vertex) {
    std::vector<Influence> influences;
    for (const Set& set : sets) {
        for (int k = 0; k < 4; ++k) {
            const float weight = set.weights[vertex][k];
            const float number = set.joints[vertex][k];
            if (!std::isfinite(weight + number) || weight <= 0 || number < 0 || number > 65535) continue;
            const auto joint = static_cast<std::uint16_t>(number);
            if (const auto same = std::ranges::find(influences, joint, &Influence::joint); same != influences.end()) {
                same->weight += weight;
            } else {
                influences.push_back({.joint = joint, .weight = weight});
            }
        }
    }
    std::ranges::stable_sort(influences, std::greater(), &Influence::weight);
    return influences;
}

double total_weight(std::span<const Influence> influences) {
    double total = 0;
    for (const Influence& influence : influences) total += influence.weight;
    return total;
}

Trimmed trimmed(const std::vector<Set>& sets, std::size_t limit) {
    const std::size_t vertices = sets.front().joints.size();
    const std::size_t kept_sets = (limit + set_size - 1) / set_size;
    Trimmed result{.joints = std::vector(kept_sets, std::vector<std::uint16_t>(vertices * set_size)),
                   .weights = std::vector(kept_sets, std::vector<float>(vertices * set_size))};
    for (std::size_t vertex = 0; vertex < vertices; ++vertex) {
        const std::vector<Influence> all = heaviest_first(sets, vertex);
        const auto kept = std::span(all).first(std::min(all.size(), limit));
        const double total = total_weight(kept);
        for (std::size_t k = 0; k < kept.size(); ++k) {
            const std::size_t at = vertex * set_size + k % set_size;
            result.joints[k / set_size][at] = kept[k].joint;
            result.weights[k / set_size][at] = static_cast<float>(kept[k].weight / total);
        }
        result.most_influences = std::max(result.most_influences, all.size());
        if (kept.size() == all.size()) continue;
        ++result.vertices;
        result.worst_loss = std::max(result.worst_loss, 1 - total / total_weight(all));
    }
    return result;
}

template <typename Stored>
std::size_t add_attribute(Asset& asset, const std::vector<Stored>& values, gltf::Component component) {
    const ByteView bytes = bytes_of(values);
    const std::size_t view = add_view(asset, keep(asset, {bytes.begin(), bytes.end()}), gltf::Target::vertices);
    return append(asset.json["accessors"], Json::object({{"bufferView", view},
                                                         {"componentType", static_cast<int>(component)},
                                                         {"count", values.size() / set_size},
                                                         {"type", "VEC4"}}));
}

std::string describe(const Trimmed& result, std::size_t limit) {
    if (result.vertices == 0)
        return concat("The mesh has room for more than ", counted(limit, "joint"),
                      " a vertex, which none needs. The spare room is gone, and no weight was lost.");
    return concat("Vertices have up to ", counted(result.most_influences, "joint"), ", and keep their heaviest ", limit,
                  ". That changes ", grouped(result.vertices), " of them; the worst loses ",
                  rounded(result.worst_loss * 100), "% of its weight to the joints that are left.");
}

}  // namespace

void trim_influences(Asset& asset, Accessors accessors, const Policy& policy) {
    const std::size_t limit = std::max<std::uint64_t>(policy.max_influences, 1);
    std::map<std::vector<std::size_t>, std::vector<std::size_t>> replacements;
    each_primitive(asset, [&](JsonView primitive, Json& edited, const std::string& where) {
        const std::vector<std::size_t> old = skin_accessors(primitive["attributes"], accessors.size());
        if (old.size() / 2 * set_size <= limit) return;
        const auto [entry, is_new] = replacements.try_emplace(old);
        std::vector<std::size_t>& fresh = entry->second;
        if (is_new) {
            const std::vector<Set> sets = read_sets(old, accessors);
            if (sets.empty()) return;
            const Trimmed result = trimmed(sets, limit);
            if (result.vertices == 0 && result.joints.size() == sets.size()) return;
            for (std::size_t set = 0; set < result.joints.size(); ++set) {
                fresh.push_back(add_attribute(asset, result.joints[set], gltf::Component::u16));
                fresh.push_back(add_attribute(asset, result.weights[set], gltf::Component::f32));
            }
            note_change(asset, {.code = Code::influences_trimmed,
                                .message = describe(result, limit),
                                .where = where,
                                .found = figure(result.most_influences),
                                .limit = figure(limit)});
        }
        for (std::size_t i = 0; i < old.size() && !fresh.empty(); ++i) {
            const std::string name = concat(i % 2 == 0 ? "JOINTS_" : "WEIGHTS_", i / 2);
            if (i < fresh.size()) {
                edited["attributes"][name] = fresh[i];
            } else {
                edited["attributes"].erase(name);
            }
        }
    });
    if (!replacements.empty()) refresh(asset);
}

}  // namespace meshsmith::import::repairs
