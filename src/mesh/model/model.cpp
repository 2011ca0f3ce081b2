#include "mesh/model/model.hpp"

namespace meshsmith {

std::vector<Index> parents_first(std::span<const SceneObject> objects) {
    std::vector<std::vector<Index>> children(objects.size());
    std::vector<Index> order;
    for (Index object = 0; object < objects.size(); ++object)
        (objects[object].parent == no_index ? order : children[objects[object].parent]).push_back(object);
    for (std::size_t next = 0; next < order.size(); ++next) order.append_range(children[order[next]]);
    return order;
}

}  // namespace meshsmith
