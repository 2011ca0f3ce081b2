#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/json_fields.hpp"
#include "mesh/model/geometry.hpp"

/// What a manifest says about a rig. docs/programmers/manifest.md explains each field.
namespace meshsmith::rig {

/// A joint of the file, and the Bento joint that it became.
struct MappedJoint {
    std::string from;
    std::string to;
    std::string by;  ///< What identified it: "name", "vrm", "given" or "structure".
};

/// A joint with no Bento joint of its own, whose weights were given to another.
struct FoldedJoint {
    std::string from;
    std::string to;
    float weight = 0;  ///< Its share of all the model's weight.
};

struct TurnedJoint {
    std::string joint;
    double degrees = 0;
};

struct TrimReport {
    std::size_t vertices = 0;
    float most_weight = 0;  ///< The most that one vertex lost.
};

struct RetargetReport {
    std::string convention;
    double scale = 1;
    float height = 0;
    std::vector<MappedJoint> map;
    std::vector<FoldedJoint> folded;
    std::vector<std::string> unused;
    TrimReport trimmed;
    std::vector<TurnedJoint> reposed;
    std::size_t unweighted_vertices = 0;
    std::size_t dropped_proxies = 0;
};

/// How one joint compares with Bento's rest position, in metres.
struct JointReport {
    std::string name;    ///< The joint's name in Bento.
    std::string source;  ///< The joint's name in the file.
    std::string outcome;
    double distance = 0;
    DVec3 offset{0};
    bool overridden = false;
};

/// A patch of the body that comes through a garment.
struct PokeThrough {
    std::string joint;  ///< The joint that moves the patch most.
    DVec3 position{0};  ///< Its deepest point in the pose, in metres and the avatar's axes.
    double depth = 0;
    std::size_t vertices = 0;
};

struct PoseReport {
    std::string pose;
    std::size_t vertices = 0;         ///< How many of the body's vertices come through the garment.
    std::vector<PokeThrough> places;  ///< The deepest few, in that order.
};

/// How a garment was given a body's weights.
struct FitReport {
    std::size_t copied = 0;   ///< The garment's vertices that took the weights of the skin under them.
    std::size_t filled = 0;   ///< Those whose weights were filled in smoothly.
    std::size_t covered = 0;  ///< The body's vertices that the garment lies over.
    std::vector<PoseReport> poses;
};

struct RigReport {
    std::string outcome;  ///< "agrees", "disagrees" or "unproven".
    int quarter_turns = 0;
    std::size_t overrides = 0;
    double pelvis_offset = 0;
    std::vector<JointReport> joints;
    std::optional<RetargetReport> retarget;
    std::optional<FitReport> fit;
    std::string mode;  ///< The `rig` option.
};

void json_fields(MappedJoint& joint, auto&& field) {
    field("from", joint.from);
    field("to", joint.to);
    field("by", joint.by);
}

void json_fields(FoldedJoint& joint, auto&& field) {
    field("from", joint.from);
    field("to", joint.to);
    field("weight", joint.weight);
}

void json_fields(TurnedJoint& turn, auto&& field) {
    field("joint", turn.joint);
    field("degrees", turn.degrees);
}

void json_fields(TrimReport& trim, auto&& field) {
    field("vertices", trim.vertices);
    field("mostWeight", trim.most_weight);
}

void json_fields(RetargetReport& report, auto&& field) {
    field("convention", report.convention);
    field("scale", report.scale);
    field("height", report.height);
    field("map", report.map);
    field("folded", report.folded);
    field("unused", report.unused);
    field("trimmed", report.trimmed);
    field("reposed", report.reposed);
    field("unweightedVertices", report.unweighted_vertices);
    field("droppedProxies", report.dropped_proxies);
}

void json_fields(JointReport& joint, auto&& field) {
    field("name", joint.name);
    field("source", joint.source);
    field("outcome", joint.outcome);
    field("distance", joint.distance);
    field("offset", joint.offset);
    field("overridden", joint.overridden);
}

void json_fields(PokeThrough& place, auto&& field) {
    field("joint", place.joint);
    field("position", place.position);
    field("depth", place.depth);
    field("vertices", place.vertices);
}

void json_fields(PoseReport& report, auto&& field) {
    field("pose", report.pose);
    field("vertices", report.vertices);
    field("places", report.places);
}

void json_fields(FitReport& report, auto&& field) {
    field("copied", report.copied);
    field("filled", report.filled);
    field("covered", report.covered);
    field("poses", report.poses);
}

void json_fields(RigReport& report, auto&& field) {
    field("outcome", report.outcome);
    field("quarterTurns", report.quarter_turns);
    field("overrides", report.overrides);
    field("pelvisOffset", report.pelvis_offset);
    field("joints", report.joints);
    field("retarget", report.retarget, Omit::if_empty);
    field("fit", report.fit, Omit::if_empty);
    field("mode", report.mode);
}

}  // namespace meshsmith::rig
