#include "mesh/formats/gltf/objects.hpp"

#include <map>

#include <glm/matrix.hpp>

#include "base/text.hpp"
#include "mesh/formats/gltf/names.hpp"

namespace meshsmith::gltf {
namespace {

std::string own_name(const Document& document, Index node, const NamingRules& naming) {
    const Node& own = document.nodes[node];
    const std::string name =
        shortened(own.name.empty() && own.mesh != no_index ? document.meshes[own.mesh].name : own.name);
    return parse_lod_name(without_proxy_mark(name, naming), naming).object;
}

std::vector<SceneObject> objects_of(const Document& document, const NamingRules& naming, const DVec3& center) {
    std::vector<SceneObject> objects(document.nodes.size());
    for (Index node = 0; node < objects.size(); ++node)
        for (const Index child : document.nodes[node].children) objects[child].parent = node;
    const DMat4 to_gltf_axes = glm::transpose(axis_map());
    for (const Index node : parents_first(objects)) {
        const Node& own = document.nodes[node];
        SceneObject& object = objects[node];
        const DMat4 above = object.parent == no_index ? translation(-center) : objects[object.parent].frame;
        object = {.name = own_name(document, node, naming),
                  .parent = object.parent,
                  .frame = above * axis_map() * own.transform * to_gltf_axes,
                  .turns = own.turns,
                  .slides = own.slides};
    }
    return objects;
}

/// "Door_01" for "Door_01_00", and nothing for a name that does not end in a number.
std::string without_last_number(std::string_view name) {
    const std::size_t digits = name.find_last_not_of("0123456789") + 1;
    if (digits == 0 || digits == name.size()) return "";
    return std::string(name.substr(0, name[digits - 1] == '_' || name[digits - 1] == '.' ? digits - 1 : digits));
}

/// How nearly `outer` holds `inner`, from 0 to 1, on the axis where it does so least.
float coverage(const Box& outer, const Box& inner) {
    const float margin = std::max(0.05F * largest(inner.extent()), 1e-6F);
    const Vec3 overlap = glm::min(outer.high, inner.high) - glm::max(outer.low, inner.low) + margin;
    return std::max(-largest(-overlap / (inner.extent() + margin)), 0.0F);
}

/// Finds the objects that each proxy stands in for: by its name, by its parent, and otherwise by where it is.
class ProxyOwners {
public:
    ProxyOwners(const Document& document, const NamingRules& naming, Model& model)
        : model_(model), naming_(naming), own_bounds_(model.objects.size()), is_replaced_(model.objects.size()) {
        for (const LodGroup& group : model.groups)
            for (const Surface& surface : group.levels.front())
                own_bounds_[group.object].add(bounds_of(surface.positions));
        all_bounds_ = own_bounds_;
        for (const Index node : parents_first(model.objects) | std::views::reverse)
            if (const Index parent = model.objects[node].parent; parent != no_index)
                all_bounds_[parent].add(all_bounds_[node]);
        for (Index node = 0; node < model.objects.size(); ++node) {
            if (all_bounds_[node].empty()) continue;
            named_.emplace(lower_case(model.objects[node].name), node);
            if (const Index mesh = document.nodes[node].mesh; mesh != no_index)
                named_.emplace(lower_case(parse_lod_name(shortened(document.meshes[mesh].name), naming).object), node);
        }
    }

    void assign() {
        std::vector<Proxy*> ownerless;
        for (Proxy& proxy : model_.proxies) {
            if (const Index owner = owner_of(proxy); owner != no_index) {
                proxy.object = owner;
                is_replaced_[owner] = true;
            } else {
                ownerless.push_back(&proxy);
            }
        }
        // An empty node's proxy stands in for all that is under it.
        std::vector<bool> passes_down(is_replaced_.size());
        for (const Index node : parents_first(model_.objects)) {
            const Index parent = model_.objects[node].parent;
            const bool inherits = parent != no_index && passes_down[parent];
            passes_down[node] = inherits || (is_replaced_[node] && own_bounds_[node].empty());
            if (inherits) is_replaced_[node] = true;
        }
        if (!ownerless.empty()) assign_by_place(ownerless);
        for (LodGroup& group : model_.groups) group.has_proxy = is_replaced_[group.object];
    }

private:
    [[nodiscard]] Index owner_of(const Proxy& proxy) const {
        if (!own_bounds_[proxy.object].empty()) return proxy.object;
        const Vec3 center = bounds_of(proxy.mesh.positions).center();
        // The proxies under an empty node such as "Chair_PHYS" have its name. That node has nothing drawn under it.
        Index node = proxy.object;
        for (; node != no_index && all_bounds_[node].empty(); node = model_.objects[node].parent) {
            for (std::string name = model_.objects[node].name; !name.empty(); name = without_last_number(name)) {
                const std::string key = lower_case(parse_lod_name(name, naming_).object);
                if (named_.contains(key)) return nearest_named(key, center);
            }
        }
        return node != no_index && !own_bounds_[node].empty() ? node : no_index;
    }

    [[nodiscard]] Index nearest_named(const std::string& name, const Vec3& point) const {
        constexpr std::size_t most_compared = 256;
        const auto distance = [&](Index node) { return length_squared(all_bounds_[node].center() - point); };
        auto entry = named_.lower_bound(name);
        Index nearest = entry->second;
        for (std::size_t i = 0; i < most_compared && entry != named_.end() && entry->first == name; ++i, ++entry)
            if (distance(entry->second) < distance(nearest)) nearest = entry->second;
        return nearest;
    }

    /// Together they replace the objects that they cover, or else the one that they cover most.
    void assign_by_place(const std::vector<Proxy*>& proxies) {
        Box together;
        for (const Proxy* proxy : proxies) together.add(bounds_of(proxy->mesh.positions));
        Index most_covered = no_index;
        float most = -1;
        for (Index node = 0; node < own_bounds_.size(); ++node) {
            if (own_bounds_[node].empty()) continue;
            const float covered = coverage(together, own_bounds_[node]);
            if (covered >= 0.6F) is_replaced_[node] = true;
            if (covered > most) std::tie(most, most_covered) = std::pair(covered, node);
        }
        if (most_covered != no_index) is_replaced_[most_covered] = true;
        constexpr std::size_t most_comparisons = 10'000'000;
        const bool can_compare = proxies.size() * own_bounds_.size() <= most_comparisons;
        for (Proxy* proxy : proxies)
            proxy->object = can_compare ? object_like(bounds_of(proxy->mesh.positions)) : no_index;
    }

    /// The replaced object that has nearly the same box as a proxy, if there is one. The proxy then moves with it.
    [[nodiscard]] Index object_like(const Box& bounds) const {
        Index best = no_index;
        float best_match = 0.6F;
        for (Index node = 0; node < own_bounds_.size(); ++node) {
            if (own_bounds_[node].empty() || !is_replaced_[node]) continue;
            const float match = std::min(coverage(bounds, own_bounds_[node]), coverage(own_bounds_[node], bounds));
            if (match > best_match) std::tie(best_match, best) = std::pair(match, node);
        }
        return best;
    }

    Model& model_;
    const NamingRules& naming_;
    std::vector<Box> own_bounds_;  ///< The bounds of what each object draws.
    std::vector<Box> all_bounds_;  ///< The same, with all that is under it.
    std::vector<bool> is_replaced_;
    std::multimap<std::string, Index> named_;  ///< What is drawn, by its names in lower case.
};

}  // namespace

void add_objects(const Document& document, const NamingRules& naming, Model& model) {
    model.objects = objects_of(document, naming, model.box.center);
    if (!model.proxies.empty()) ProxyOwners(document, naming, model).assign();
}

}  // namespace meshsmith::gltf
