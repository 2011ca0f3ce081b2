#include "collision/derive.hpp"

#include <algorithm>

#include "collision/coarsen.hpp"
#include "collision/convex_hull.hpp"
#include "collision/decompose.hpp"
#include "collision/file.hpp"
#include "collision/solid_hull.hpp"
#include "collision/triangles.hpp"
#include "collision/weight.hpp"
#include "core/findings.hpp"
#include "core/text.hpp"

namespace meshsmith::collision {
namespace {

TriangleMesh in_unit_box(TriangleMesh mesh, const ReferenceBox& box, Overhang overhang) {
    const float reach = overhang == Overhang::pressed_in ? 0.5F : farthest_point / 2;
    for (Vec3& position : mesh.positions) position = glm::clamp(position / Vec3(box.extent), -reach, reach);
    return mesh;
}

TriangleMesh drawn_mesh(const Model& model) {
    TriangleMesh mesh;
    for (const Surface* surface : authored_surfaces(model, 0))
        append(mesh, {.positions = surface->positions, .triangles = surface->triangles});
    return mesh;
}

/// No hull can be simpler than a box, and a Second Life mesh holds no more than this.
CollisionLimits workable(CollisionLimits limits) {
    constexpr std::uint64_t most = 256;
    limits.hulls = std::clamp<std::uint64_t>(std::min(limits.hulls, limits.compound_children), 1, most);
    limits.hull_vertices = std::clamp<std::uint64_t>(limits.hull_vertices, box_vertices, most);
    return limits;
}

std::vector<Vec3> points_of(const CollisionSource& source) {
    std::vector<Vec3> points = source.mesh.positions;
    for (const Hull& hull : source.convex.hulls) points.append_range(hull);
    return points;
}

/// Whether a surface sinks visibly into its own hull.
bool is_concave(const TriangleMesh& mesh, const Frame& frame) {
    constexpr std::size_t most_tried = 500;
    const std::vector<Vec3> points = frame.from_unit_box(mesh.positions);
    const float visible = 0.02F * glm::length(bounds_of(points).extent()) + 4 * lattice_step;
    const Polytope hull = convex_hull(points, {.tolerance = visible / 4});
    for (std::size_t i = 0; i < mesh.triangles.size(); i += mesh.triangles.size() / most_tried + 1)
        if (distance_to(hull, blend(at_corners(points, mesh.triangles[i]), Vec3(1.0F / 3)), 0) < -visible) return true;
    return false;
}

class Maker {
public:
    Maker(const Model& model, const Options& options, const CollisionLimits& limits, Overhang overhang)
        : model_(model),
          options_(options),
          limits_(workable(limits)),
          overhang_(overhang),
          scale_(wrapper_scale(model.box, options.size)),
          deadline_(limits.milliseconds) {}

    Result<Made> run() {
        if (!model_.proxies.empty()) use_proxies();
        if (!made_.authored && options_.collision != Collision::none) derive();
        if (deadline_.passed() && (made_.authored || options_.collision != Collision::none))
            return refused(
                {.code = Code::collision_timeout,
                 .message = concat("Preparing the collision took over ", grouped(limits_.milliseconds), " ms."),
                 .limit = figure(limits_.milliseconds),
                 .remedy = "Add a simple collision proxy to the model, or use --collision hull."});
        if (made_.source.convex.hulls.empty()) return std::move(made_);
        const std::vector<Hull>& hulls = made_.source.convex.hulls;
        const bool is_its_own = hulls.size() == 1 && hulls[0].size() <= max_bounding_hull_vertices;
        made_.bounding_hull = is_its_own ? hulls[0] : light_hull(points_of(made_.source));
        report_thin_triangle_shape();
        return std::move(made_);
    }

private:
    [[nodiscard]] Hull light_hull(const std::vector<Vec3>& points) const {
        return solid_hull(points, frame_, std::min<std::size_t>(max_bounding_hull_vertices, limits_.hull_vertices));
    }

    void derive() {
        TriangleMesh mesh = in_unit_box(drawn_mesh(model_), model_.box, overhang_);
        frame_ = frame_for(bounds_of(mesh.positions), scale_);
        switch (options_.collision) {
            case Collision::box: made_.source.convex = {.analytic = Analytic::box, .hulls = {box_hull(frame_)}}; break;
            case Collision::hull: made_.source.convex.hulls = {light_hull(mesh.positions)}; break;
            case Collision::mesh: keep_triangles(mesh, ""); [[fallthrough]];
            case Collision::hulls: add_decomposition(std::move(mesh), budget_within(limits_.hulls)); break;
            case Collision::none: break;
        }
    }

    [[nodiscard]] Budget budget_within(std::size_t room) const {
        const std::size_t asked =
            options_.max_hulls ? static_cast<std::size_t>(*options_.max_hulls) : default_hull_budget;
        // Where triangles keep the doorways open, the hulls need not.
        const bool are_static = made_.source.mesh.triangles.empty();
        Budget budget{.hulls = std::min(asked, room),
                      .hulls_for_openings = are_static && !options_.max_hulls ? room : 0,
                      .hull_vertices = limits_.hull_vertices};
        if (are_static && options_.max_land_impact)
            budget.hulls_and_vertices =
                static_cast<std::size_t>((*options_.max_land_impact + 0.49) / weight_of_a_hull_or_vertex);
        return budget;
    }

    void add_decomposition(TriangleMesh mesh, const Budget& budget) {
        const std::optional<Decomposition> found = decompose(std::move(mesh), frame_, budget, deadline_);
        if (!found) return;
        made_.source.convex.hulls.append_range(found->hulls);
        if (found->closed_openings.empty() || !made_.source.mesh.triangles.empty()) return;

        std::vector<std::string> places;
        for (const Vec3& opening : found->closed_openings) {
            const DVec3 at = glm::round((DVec3(opening) * model_.box.extent + model_.box.center) * 100.0) / 100.0 + 0.0;
            places.push_back(concat("(", rounded(at.x), ", ", rounded(at.y), ", ", rounded(at.z), ")"));
        }
        const bool capped = options_.max_hulls || options_.max_land_impact;
        report(made_.warnings,
               {.code = Code::opening_closed,
                .message = concat("With ", counted(found->hulls.size(), "hull"), ", the collision closes ",
                                  counted(places.size(), "opening"), " that an avatar would fit through."),
                .where = concat(listed(places), " in region axes"),
                .found = figure(places.size()),
                .remedy = capped ? "Raise or leave out --max-hulls and --max-land-impact, or use --collision mesh."
                                 : "Use --collision mesh, or add a collision proxy to the model."});
    }

    void keep_triangles(const TriangleMesh& mesh, const std::string& where) {
        std::size_t slivers = 0;
        made_.source.mesh = clean(mesh, &slivers);
        if (slivers > 0)
            report(made_.warnings, {.code = Code::collision_repaired,
                                    .message = concat("The collision leaves out ", counted(slivers, "triangle"),
                                                      " with almost no area."),
                                    .where = where,
                                    .found = figure(slivers)});
        const std::size_t found = made_.source.mesh.triangles.size();
        if (found <= limits_.triangles) return;
        made_.source.mesh = reduced(made_.source.mesh, scale_, limits_.triangles);
        report_reduced(concat("The collision was simplified from ", counted(found, "triangle"), " to ",
                              grouped(made_.source.mesh.triangles.size())),
                       where, found, limits_.triangles);
    }

    void report_reduced(std::string_view what, std::string where, std::size_t found, std::size_t limit) {
        report(made_.warnings, {.code = Code::collision_reduced,
                                .message = concat(what, "; the limit is ", grouped(limit), "."),
                                .where = std::move(where),
                                .found = figure(found),
                                .limit = figure(limit),
                                .remedy = "To choose what is kept, give the model a simpler collision proxy."});
    }

    void report_repaired(const std::vector<std::string>& places, std::string_view message, std::string_view remedy) {
        if (places.empty()) return;
        report(made_.warnings, {.code = Code::collision_repaired,
                                .message = std::string(message),
                                .where = listed(places),
                                .found = figure(places.size()),
                                .remedy = std::string(remedy)});
    }

    struct Convex {
        TriangleMesh mesh;
        const Proxy* proxy;
    };

    void use_proxies() {
        std::vector<Convex> convex;
        TriangleMesh triangles;
        std::vector<std::string> triangle_places;
        Box bounds;
        for (const Proxy& proxy : model_.proxies) {
            TriangleMesh mesh = in_unit_box(proxy.mesh, model_.box, overhang_);
            bounds.add(bounds_of(mesh.positions));
            if (proxy.kind == ProxyKind::hull || proxy.kind == ProxyKind::dynamic_hull) {
                convex.push_back({std::move(mesh), &proxy});
            } else if (proxy.kind == ProxyKind::hulls) {
                for (TriangleMesh& piece : components_of(welded(mesh))) convex.push_back({std::move(piece), &proxy});
            } else {
                append(triangles, mesh);
                triangle_places.push_back(proxy.where);
            }
        }
        made_.authored = true;
        frame_ = frame_for(bounds, scale_);
        const bool mixed = !triangles.triangles.empty() &&
                           !std::ranges::contains(model_.proxies, ProxyKind::dynamic_hull, &Proxy::kind);
        add_hulls(convex);
        std::vector<Hull>& hulls = made_.source.convex.hulls;
        const bool too_many = hulls.size() + (mixed ? 1 : 0) > limits_.hulls;

        // A static body that has triangles is made of them alone, so they must hold the hulls too.
        TriangleMesh all = mixed ? triangles : TriangleMesh{};
        if (mixed || too_many)
            for (const Hull& hull : hulls) append(all, surface_of(hull));
        if (!triangles.triangles.empty()) keep_triangles(mixed ? all : triangles, listed(triangle_places));

        if (too_many) {
            hulls.clear();
            add_decomposition(std::move(all),
                              {.hulls = limits_.hulls, .hull_vertices = limits_.hull_vertices, .thrift = 0.01F});
            report_reduced(concat("The file's ", counted(convex.size(), "hull"), " were merged into ", hulls.size()),
                           convex.back().proxy->where, convex.size(), limits_.hulls);
        } else if (mixed) {
            add_decomposition(std::move(triangles), budget_within(limits_.hulls - hulls.size()));
        }
    }

    void add_hulls(const std::vector<Convex>& convex) {
        // The creator's thin shapes stay as they are, if they have any volume to speak of.
        Frame frame = frame_;
        frame.flat_below = std::max(frame.thickness / 8, 8 * lattice_step);
        std::vector<std::string> flat;
        std::vector<std::string> concave;
        for (const auto& [mesh, proxy] : convex) {
            if (deadline_.passed()) return;
            made_.source.convex.hulls.push_back(solid_hull(mesh.positions, frame, limits_.hull_vertices));
            const Polytope given =
                convex_hull(frame.from_unit_box(mesh.positions),
                            {.tolerance = 3 * lattice_step, .max_vertices = 4 * limits_.hull_vertices});
            if (is_flat(given, frame)) flat.push_back(proxy->where);
            if (proxy->kind == ProxyKind::hulls && is_concave(mesh, frame)) concave.push_back(proxy->where);
            if (given.vertices.size() > limits_.hull_vertices)
                report_reduced("This hull has too many vertices, so a simpler one encloses it", proxy->where,
                               given.vertices.size(), limits_.hull_vertices);
        }
        report_repaired(
            flat,
            concat("These hulls are flat, so they were made ", rounded(frame.thickness / frame.metre), " m thick."),
            "");
        report_repaired(concave, "These are named as hulls but are not convex, so their hollows are filled.",
                        "Split them into convex pieces, or end their names in _PHYS.");
    }

    void report_thin_triangle_shape() {
        constexpr double thinnest_hollow_shape = 0.5;
        const double thinnest = -largest(-scale_);
        if (made_.source.mesh.triangles.empty() || made_.source.convex.hulls.size() < 2 ||
            thinnest >= thinnest_hollow_shape)
            return;
        report(made_.warnings,
               {.code = Code::thin_triangle_shape,
                .message = concat("The model is ", rounded(thinnest),
                                  " m thick, and Second Life treats a triangle shape under ",
                                  rounded(thinnest_hollow_shape), " m as one solid hull. Its openings close there."),
                .found = thinnest,
                .limit = thinnest_hollow_shape,
                .remedy = made_.authored ? "Build the proxy of convex pieces, with names that start with UCX_."
                                         : "Use --collision hulls."});
    }

    const Model& model_;
    const Options& options_;
    CollisionLimits limits_;
    Overhang overhang_;
    DVec3 scale_;
    Deadline deadline_;
    Frame frame_;
    Made made_;
};

}  // namespace

Result<Made> make_collision(const Model& model, const Options& options, const CollisionLimits& limits,
                            Overhang overhang) {
    return Maker(model, options, limits, overhang).run();
}

std::optional<Finding> check_memory(const Model& model, const Options& options, const CollisionLimits& limits) {
    std::size_t triangles = 0;
    for (const Proxy& proxy : model.proxies) triangles += proxy.mesh.triangles.size();
    const bool decomposes = options.collision == Collision::hulls || options.collision == Collision::mesh;
    if (model.proxies.empty() && decomposes) triangles = triangle_count(authored_surfaces(model, 0));
    const std::uint64_t bytes = bytes_to_decompose(triangles);
    if (triangles == 0 || bytes <= limits.bytes) return std::nullopt;
    return Finding{.code = Code::collision_too_large,
                   .message = concat("Preparing collision from ", counted(triangles, "triangle"), " can take ",
                                     counted(bytes, "byte"), " of memory; the limit is ", grouped(limits.bytes), "."),
                   .found = figure(bytes),
                   .limit = figure(limits.bytes),
                   .remedy = model.proxies.empty()
                                 ? "Add a simple collision proxy to the model, or use --collision hull."
                                 : "Give the collision proxies fewer triangles."};
}

}  // namespace meshsmith::collision
