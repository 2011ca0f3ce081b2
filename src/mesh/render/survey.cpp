#include "mesh/render/survey.hpp"

#include "base/parallel.hpp"

namespace meshsmith::render {

Survey survey_of(const Scene& model, const Vec3& extent) {
    constexpr std::size_t view_count = 40;
    constexpr float samples_a_radius = 48;
    std::vector<View> views = views_round(extent, view_count, samples_a_radius);
    // With an odd width, every second sample makes a chequered pattern.
    for (View& view : views) view.width |= 1;
    Survey survey{.extent = extent, .sightings = std::vector<Sighting>(views.size())};
    std::vector<glm::dvec4> sums(views.size(), glm::dvec4(0));  // Metalness, roughness, their count, and emission.
    parallel_for(views.size(), [&](std::size_t number) {
        const Frame frame(model, views[number]);
        Sighting& sighting = survey.sightings[number];
        sighting = {
            .view = views[number], .depths = frame.depths(), .shadings = std::vector<Shading>(frame.depths().size())};
        for (std::size_t sample = 0; sample < sighting.depths.size(); ++sample) {
            if (!frame.covers(sample)) continue;
            sighting.shadings[sample] = frame.shading_at(sample);
            sums[number].w += largest(sighting.shadings[sample].emission);
            constexpr std::size_t enough_for_a_mean = 7;
            if (sample % enough_for_a_mean == 0) sums[number] += glm::dvec4(frame.finish_at(sample), 1, 0);
        }
    });
    const glm::dvec4 total = std::ranges::fold_left(sums, glm::dvec4(0), std::plus());
    if (total.z > 0) {
        survey.metallic = static_cast<float>(total.x / total.z);
        survey.roughness = static_cast<float>(total.y / total.z);
    }
    survey.glows = total.w > 1e-3 * total.z;
    return survey;
}

}  // namespace meshsmith::render
