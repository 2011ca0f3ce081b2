#include <map>

#include "mesh/parts/piece.hpp"
#include "mesh/parts/pivots.hpp"

namespace meshsmith::parts {
namespace {

/// Some groups that move together, and the object whose name or animation says so.
struct Mover {
    Index object = no_index;
    Apart apart = Apart::none;
    Movement movement = Movement::none;
    std::vector<Index> groups;
    double area = 0;
    Box bounds;
};

Box bounds_of_group(const LodGroup& group) {
    Box bounds;
    for (const Surface& surface : group.levels.front()) bounds.add(bounds_of(surface.positions));
    return bounds;
}

bool holds(const Box& box, const Vec3& point, float margin) {
    return largest(glm::max(box.low - point, point - box.high)) <= margin * largest(box.extent());
}

class MoverSearch {
public:
    MoverSearch(const Model& model, double metres_per_unit)
        : model_(model), metres_per_unit_(metres_per_unit), nodes_(model.objects.size()) {
        const std::vector<Index> order = parents_first(model.objects);
        for (const LodGroup& group : model.groups) {
            areas_.push_back(area_of(group));
            nodes_[group.object].area += areas_.back();
            nodes_[group.object].draws = true;
            total_area_ += areas_.back();
        }
        for (const Index object : order | std::views::reverse)
            if (parent_of(object) != no_index) nodes_[parent_of(object)].area += nodes_[object].area;
        for (const Index object : order) {
            nodes_[object].meaning = meaning_of(model.objects[object].name);
            nodes_[object].label = label_of(object);
        }
    }

    std::vector<Selection> run() {
        gather_labelled();
        join_pieces_of_one_thing();
        std::erase_if(movers_, [&](const Mover& mover) { return !has_the_shape_for(mover); });
        is_taken_.assign(model_.groups.size(), false);
        for (const Mover& mover : movers_)
            for (const Index group : mover.groups) is_taken_[group] = true;
        add_by_pivot();
        add_fittings();
        std::ranges::stable_sort(movers_, std::greater(), &Mover::area);

        std::vector<DVec3> fixed_origins;
        for (Index group = 0; group < model_.groups.size(); ++group)
            if (!is_taken_[group] && areas_[group] > 0) fixed_origins.push_back(origin(model_.groups[group].object));
        // Something must be the root.
        if (fixed_origins.empty() && !movers_.empty()) movers_.erase(movers_.begin());
        const std::optional<DVec3> front = front_of_vehicle();
        std::vector<Selection> selections;
        selections.reserve(movers_.size());
        for (const Mover& mover : movers_) selections.push_back(selection_of(mover, fixed_origins, front));
        return selections;
    }

private:
    struct NodeFacts {
        NameMeaning meaning;
        double area = 0;  ///< The area of all that it and its descendants draw.
        bool draws = false;
        Index label = no_index;  ///< The object, at or above it, that it moves with.
    };

    /// Comparing movers with one another takes quadratic time, and no linkset could hold this many.
    static constexpr std::size_t most_movers = 2048;

    [[nodiscard]] Index parent_of(Index object) const { return model_.objects[object].parent; }
    [[nodiscard]] DVec3 origin(Index object) const { return origin_of(model_.objects[object].frame); }
    [[nodiscard]] bool is_animated(Index object) const {
        return model_.objects[object].turns || model_.objects[object].slides;
    }

    [[nodiscard]] Index label_of(Index object) const {
        const NodeFacts& own = nodes_[object];
        // What holds the whole model is the model, whether it is on a turntable or is named "Door".
        if (own.area == 0 || own.area >= (1 - 1e-9) * total_area_) return no_index;
        if (is_animated(object)) return object;
        const Index above = parent_of(object) == no_index ? no_index : nodes_[parent_of(object)].label;
        const bool has_moving_name = own.meaning.movement != Movement::none;
        if (above == no_index) return has_moving_name ? object : no_index;

        const NodeFacts& carrier = nodes_[above];
        if (carrier.draws || is_animated(above)) {
            const bool is_another_thing =
                own.meaning.movement != carrier.meaning.movement && own.area < carrier.area / 2;
            return has_moving_name && is_another_thing ? object : above;
        }
        // An empty node only groups things, as "Door" does a leaf and its frame, and "Wheels" does each wheel.
        if (own.meaning.is_fixed) return no_index;
        const bool is_one_of_two_leaves = carrier.meaning.movement == Movement::door &&
                                          origin(object) != origin(above) &&
                                          std::abs(own.area / carrier.area - 0.5) < 0.15;
        const bool is_member = above == parent_of(object) && (carrier.meaning.is_plural || is_one_of_two_leaves);
        return has_moving_name || is_member ? object : above;
    }

    /// A member of a group such as "Wheels" moves as the group's name says.
    [[nodiscard]] Movement movement_of(Index object) const {
        const Movement own = nodes_[object].meaning.movement;
        return own != Movement::none || is_animated(object) ? own : movement_of(parent_of(object));
    }

    void add_to(Mover& mover, Index group) const {
        mover.groups.push_back(group);
        mover.area += areas_[group];
        mover.bounds.add(bounds_of_group(model_.groups[group]));
    }

    void gather_labelled() {
        std::map<Index, Mover> by_label;
        for (Index group = 0; group < model_.groups.size(); ++group)
            if (const Index label = nodes_[model_.groups[group].object].label; label != no_index)
                add_to(by_label[label], group);
        for (auto& [label, mover] : by_label) {
            mover.object = label;
            mover.apart = is_animated(label) ? Apart::animation : Apart::name;
            mover.movement = movement_of(label);
            if (mover.area > 0) movers_.push_back(std::move(mover));
        }
        std::ranges::stable_sort(movers_, std::greater(), &Mover::area);
        movers_.resize(std::min(movers_.size(), most_movers));
    }

    /// "Wheel_tyre" and "Wheel_rim" are one wheel, and "Door_glass" is part of "Door".
    void join_pieces_of_one_thing() {
        std::vector<Mover> joined;
        for (Mover& mover : movers_) {
            const auto host = std::ranges::find_if(joined, [&](const Mover& larger) {
                return mover.apart == Apart::name && larger.movement == mover.movement &&
                       holds(larger.bounds, mover.bounds.center(), mover.area < 0.3 * larger.area ? 0.1F : 0.01F);
            });
            if (host == joined.end()) {
                joined.push_back(std::move(mover));
            } else {
                for (const Index group : mover.groups) add_to(*host, group);
            }
        }
        movers_ = std::move(joined);
        // An empty node with such a name, and with nothing else under it, has the thing's name and pivot.
        for (Mover& mover : movers_) {
            for (Index above = parent_of(mover.object); mover.apart == Apart::name && above != no_index;
                 above = parent_of(above)) {
                if (nodes_[above].draws || nodes_[above].area > 1.000001 * mover.area) break;
                if (nodes_[above].meaning.movement == mover.movement) mover.object = above;
            }
        }
    }

    [[nodiscard]] bool has_the_shape_for(const Mover& mover) const {
        if (mover.apart != Apart::name) return true;
        const NameMeaning& meaning = nodes_[mover.object].meaning;
        // A handle that is on no door is only a handle.
        if (meaning.is_fitting && mover.movement == Movement::drawer) return false;
        const Outline outline = outline_of(model_, mover.groups);
        if (mover.movement == Movement::door)
            return is_leaf(outline) && (!meaning.is_plural || is_on_a_side(outline, origin(mover.object)));
        if (mover.movement == Movement::wheel)
            return (!meaning.is_plural && nodes_[mover.object].draws) || could_be_round(outline);
        return !meaning.is_plural;
    }

    /// Finds doors and wheels that have no such name.
    void add_by_pivot() {
        std::vector<Index> rest;
        for (Index group = 0; group < model_.groups.size(); ++group)
            if (!is_taken_[group]) rest.push_back(group);
        const std::vector<Selection> objects = each_object(model_, rest);
        std::vector<Mover> doors;
        std::vector<Mover> wheels;
        const double ground = (0.02 - 0.5) * model_.box.extent.z;
        for (const Selection& object : objects | std::views::take(objects.size() > 1 ? most_movers : 0)) {
            const NameMeaning& meaning = nodes_[object.object].meaning;
            if (meaning.is_fixed || meaning.is_fitting) continue;
            const Outline outline = outline_of(model_, object.groups);
            const Index largest_other = objects[&object == objects.data() ? 1 : 0].object;
            const bool is_door = is_hung_like_a_door(outline, origin(object.object), metres_per_unit_) &&
                                 glm::distance(origin(object.object), origin(largest_other)) > 0;
            const bool is_wheel =
                outline.bounds.low.z <= ground && is_mounted_like_a_wheel(outline, origin(object.object));
            if (!is_door && !is_wheel) continue;
            Mover& mover = (is_door ? doors : wheels)
                               .emplace_back(object.object, Apart::pivot, is_door ? Movement::door : Movement::wheel);
            for (const Index group : object.groups) add_to(mover, group);
        }
        // A kit of walls has its origins at their corners too, and one disc on the ground is not a wheel.
        if (doors.size() > 2 && doors.size() > objects.size() / 3) doors.clear();
        if (wheels.size() < 2) wheels.clear();
        doors.append_range(wheels);
        add_with_descendants(std::move(doors));
    }

    void add_with_descendants(std::vector<Mover> found) {
        std::vector<Mover*> carriers(model_.objects.size());
        for (Mover& mover : found) {
            carriers[mover.object] = &mover;
            for (const Index group : mover.groups) is_taken_[group] = true;
        }
        for (const Index object : parents_first(model_.objects))
            if (!carriers[object] && parent_of(object) != no_index) carriers[object] = carriers[parent_of(object)];
        for (Index group = 0; group < model_.groups.size(); ++group) {
            Mover* carrier = carriers[model_.groups[group].object];
            if (!carrier || is_taken_[group]) continue;
            add_to(*carrier, group);
            is_taken_[group] = true;
        }
        movers_.append_range(found);
    }

    void add_fittings() {
        for (Index group = 0; group < model_.groups.size(); ++group) {
            const NameMeaning& meaning = nodes_[model_.groups[group].object].meaning;
            if (is_taken_[group] || !meaning.is_fitting || meaning.is_fixed) continue;
            const Box bounds = bounds_of_group(model_.groups[group]);
            const auto host = std::ranges::find_if(movers_, [&](const Mover& mover) {
                return holds(mover.bounds, bounds.low, 0.1F) && holds(mover.bounds, bounds.high, 0.1F);
            });
            if (host == movers_.end()) continue;
            add_to(*host, group);
            is_taken_[group] = true;
        }
    }

    /// If the model has wheels, the direction in which it drives: towards its mirrors, or else glTF's forward.
    [[nodiscard]] std::optional<DVec3> front_of_vehicle() const {
        if (std::ranges::count(movers_, Movement::wheel, &Mover::movement) < 2) return std::nullopt;
        Box mirrors;
        for (const LodGroup& group : model_.groups)
            if (nodes_[group.object].meaning.is_mirror) mirrors.add(bounds_of_group(group));
        const int length = model_.box.extent.x >= model_.box.extent.y ? 0 : 1;
        if (mirrors.empty() && length == 1) return std::nullopt;
        DVec3 front(0);
        front[length] = mirrors.empty() || mirrors.center()[length] >= 0 ? 1 : -1;
        return front;
    }

    /// The centre of a door that stands edge to edge with this one.
    [[nodiscard]] std::optional<DVec3> other_leaf(const Mover& door) const {
        const Vec3 size = door.bounds.extent();
        for (const Mover& other : movers_) {
            const Vec3 gap = glm::max(other.bounds.low - door.bounds.high, door.bounds.low - other.bounds.high);
            if (&other != &door && other.movement == Movement::door && gap.z < -size.z / 2 &&
                largest(gap) < size.z / 40)
                return other.bounds.center();
        }
        return std::nullopt;
    }

    [[nodiscard]] Selection selection_of(const Mover& mover, std::span<const DVec3> fixed_origins,
                                         const std::optional<DVec3>& front) const {
        const DVec3 own_origin = origin(mover.object);
        const bool is_shared = std::ranges::any_of(fixed_origins, [&](const DVec3& other) {
            return glm::distance(other, own_origin) <= 1e-4 * largest(mover.bounds.extent());
        });
        const bool is_known = model_.objects[mover.object].turns || mover.apart == Apart::pivot;
        Selection selection{.name = model_.objects[mover.object].name,
                            .apart = mover.apart,
                            .groups = mover.groups,
                            .object = mover.object,
                            .pivot = is_known ? own_origin
                                              : pivot_of(mover.movement, outline_of(model_, mover.groups), own_origin,
                                                         {is_shared, front, other_leaf(mover).value_or(DVec3(0))})};
        if (selection.name.empty()) selection.name = model_.objects[model_.groups[mover.groups.front()].object].name;
        std::ranges::sort(selection.groups);
        return selection;
    }

    const Model& model_;
    double metres_per_unit_;
    std::vector<NodeFacts> nodes_;
    std::vector<double> areas_;  ///< The area of each group.
    double total_area_ = 0;
    std::vector<Mover> movers_;
    std::vector<bool> is_taken_;  ///< Whether each group is in a mover.
};

}  // namespace

std::optional<DVec3> hinge_of_lone_door(const Model& model, const Selection& whole) {
    const std::vector<Selection> objects = each_object(model, whole.groups);
    const Selection& largest = objects.front();
    const auto is_fitting = [](const Selection& object) { return meaning_of(object.name).is_fitting; };
    if (meaning_of(largest.name).movement != Movement::door ||
        !std::ranges::all_of(objects | std::views::drop(1), is_fitting))
        return std::nullopt;
    const Outline outline = outline_of(model, whole.groups);
    const DVec3 origin = origin_of(model.objects[largest.object].frame);
    return is_leaf(outline) && is_on_a_side(outline, origin) ? std::optional(origin) : std::nullopt;
}

std::vector<Selection> find_movers(const Model& model, double metres_per_unit) {
    return MoverSearch(model, metres_per_unit).run();
}

}  // namespace meshsmith::parts
