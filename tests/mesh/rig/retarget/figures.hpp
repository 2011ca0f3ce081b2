#pragma once

#include <array>
#include <string_view>

/// Skeletons as their makers name and join them. Each line is a parent and a chain of joints under it. A joint
/// is `name@spot`, and a line with a `$` is there for each side. `~` is a space, and `!` marks a joint without weight.
namespace meshsmith::testing {

struct RigFamily {
    std::string_view title;
    std::string_view convention;
    std::array<std::string_view, 2> sides;
    std::string_view chains;
};

// clang-format off
inline constexpr RigFamily mixamo_family{"Mixamo", "mixamo", {"Left", "Right"}, R"(
- Root@ground m:Hips@pelvis m:Spine@torso m:Spine1@chest m:Spine2@ribs m:Neck@neck m:Head@head !m:HeadTop_End@crown
m:Head m:$Eye@eye
m:Spine2 m:$Shoulder@collar m:$Arm@shoulder m:$ForeArm@elbow m:$Hand@wrist
m:$Hand m:$HandThumb1@thumb1 m:$HandThumb2@thumb2 m:$HandThumb3@thumb3
m:$Hand m:$HandIndex1@index1 m:$HandIndex2@index2 m:$HandIndex3@index3 !m:$HandIndex4@tip
m:$Hand m:$HandPinky1@pinky1
m:Hips m:$UpLeg@hip m:$Leg@knee m:$Foot@ankle m:$ToeBase@ball !m:$Toe_End@toe)"};

inline constexpr auto rig_families = std::to_array<RigFamily>({
mixamo_family,
{"Mixamo from Sketchfab, without colons", "mixamo", {"Left", "Right"}, R"(
- mixamorig1Hips_01@pelvis mixamorig1Spine_02@torso mixamorig1Spine1_03@chest mixamorig1Neck_04@neck mixamorig1Head_05@head
mixamorig1Spine1_03 mixamorig1$Shoulder_06@collar mixamorig1$Arm_07@shoulder mixamorig1$ForeArm_08@elbow mixamorig1$Hand_09@wrist
mixamorig1Hips_01 mixamorig1$UpLeg_010@hip mixamorig1$Leg_011@knee mixamorig1$Foot_012@ankle)"},
{"VRoid", "vroid", {"L", "R"}, R"(
- !Root@ground J_Bip_C_Hips@pelvis J_Bip_C_Spine@torso J_Bip_C_Chest@chest J_Bip_C_UpperChest@ribs J_Bip_C_Neck@neck J_Bip_C_Head@head J_Sec_Hair1_01@crown
J_Bip_C_Head J_Adj_$_FaceEye@eye
J_Bip_C_UpperChest J_Bip_$_Shoulder@collar J_Bip_$_UpperArm@shoulder J_Bip_$_LowerArm@elbow J_Bip_$_Hand@wrist J_Bip_$_Little1@pinky1
J_Bip_C_Hips J_Bip_$_UpperLeg@hip J_Bip_$_LowerLeg@knee J_Bip_$_Foot@ankle J_Bip_$_ToeBase@ball)"},
{"Rigify, whole", "rigify", {"L", "R"}, R"(
- !root@ground DEF-spine@pelvis DEF-spine.001@torso DEF-spine.002@chest DEF-spine.003@ribs DEF-spine.004@neck DEF-spine.005@nape DEF-spine.006@head
root !torso@torso !hips@chest !ORG-spine@pelvis !ORG-spine.003@ribs !neck@neck !head@head !ORG-spine.006@head !ORG-face@head DEF-chin@chin
ORG-spine.003 !ORG-shoulder.$@collar DEF-shoulder.$@collar
ORG-shoulder.$ !ORG-upper_arm.$@shoulder !ORG-forearm.$@elbow !ORG-hand.$@wrist !ORG-palm.01.$@palm DEF-palm.01.$@palm
ORG-shoulder.$ DEF-upper_arm.$@shoulder DEF-upper_arm.$.001@biceps DEF-forearm.$@elbow DEF-forearm.$.001@forearm DEF-hand.$@wrist
ORG-palm.01.$ DEF-f_index.01.$@index1 DEF-f_index.02.$@index2 DEF-f_index.03.$@index3
root !MCH-hand_ik.parent.$@wrist !hand_ik.$@wrist
ORG-spine DEF-thigh.$@hip DEF-thigh.$.001@thigh DEF-shin.$@knee DEF-foot.$@ankle DEF-toe.$@ball)"},
{"Rigify, with its joints loose", "rigify", {"L", "R"}, R"(
- !rig@ground DEF-spine@pelvis DEF-spine.001@torso DEF-spine.002@chest
rig DEF-spine.004@neck DEF-spine.005@nape DEF-spine.006@head
rig DEF-chin@chin
rig DEF-pelvis.$@pelvis
rig DEF-shoulder.$@collar
rig DEF-upper_arm.$@shoulder
rig DEF-upper_arm.$.001@biceps
rig DEF-forearm.$@elbow DEF-hand.$@wrist
rig DEF-palm.01.$@palm
rig DEF-thigh.$@hip DEF-shin.$@knee DEF-foot.$@ankle)"},
{"Unreal 5", "unreal", {"l", "r"}, R"(
- root@ground pelvis@pelvis spine_01@loins spine_02@torso spine_03@belly spine_04@chest spine_05@ribs neck_01@neck neck_02@nape head@head
root !ik_hand_$@wrist
spine_05 clavicle_$@collar upperarm_$@shoulder lowerarm_$@elbow hand_$@wrist index_metacarpal_$@palm index_01_$@index1 index_02_$@index2 index_03_$@index3
upperarm_$ upperarm_twist_01_$@biceps
lowerarm_$ lowerarm_twist_01_$@forearm
pelvis thigh_$@hip calf_$@knee foot_$@ankle ball_$@ball
thigh_$ thigh_twist_01_$@thigh)"},
{"MakeHuman", "makehuman", {"L", "R"}, R"(
- root@pelvis spine05@loins spine04@torso spine03@belly spine02@chest spine01@ribs neck01@neck neck02@nape head@head jaw@jaw
head eye.$@eye
spine01 clavicle.$@collar shoulder01.$@blade upperarm01.$@shoulder upperarm02.$@biceps lowerarm01.$@elbow lowerarm02.$@forearm wrist.$@wrist
wrist.$ finger1-1.$@thumb1 finger1-2.$@thumb2 finger1-3.$@thumb3
wrist.$ metacarpal1.$@palm finger2-1.$@index1 finger2-2.$@index2 finger2-3.$@index3
wrist.$ finger5-1.$@pinky1
root pelvis.$@pelvis upperleg01.$@hip upperleg02.$@thigh lowerleg01.$@knee foot.$@ankle toe1-1.$@ball toe1-2.$@toe
foot.$ toe2-1.$@toe)"},
{"Character Creator", "character-creator", {"L", "R"}, R"(
- !CC_Base_BoneRoot@ground !CC_Base_Hip@pelvis CC_Base_Waist@torso CC_Base_Spine01@belly CC_Base_Spine02@chest CC_Base_NeckTwist01@neck CC_Base_NeckTwist02@nape CC_Base_Head@head
CC_Base_Head !CC_Base_FacialBone@head CC_Base_UpperJaw@chin
CC_Base_FacialBone CC_Base_JawRoot@jaw
CC_Base_FacialBone CC_Base_$_Eye@eye
CC_Base_Spine02 CC_Base_$_Clavicle@collar !CC_Base_$_Upperarm@shoulder !CC_Base_$_Forearm@elbow CC_Base_$_Hand@wrist CC_Base_$_Pinky1@pinky1
CC_Base_$_Upperarm CC_Base_$_UpperarmTwist01@biceps
CC_Base_$_Forearm CC_Base_$_ElbowShareBone@forearm
CC_Base_Hip CC_Base_Pelvis@loins
CC_Base_Pelvis CC_Base_$_Thigh@hip CC_Base_$_Calf@knee CC_Base_$_Foot@ankle CC_Base_$_ToeBaseShareBone@heel
CC_Base_$_Foot CC_Base_$_ToeBase@ball CC_Base_$_PinkyToe1@toe)"},
{"Genesis 2", "daz", {"l", "r"}, R"(
- hip@pelvis abdomen@torso abdomen2@belly chest@chest neck@neck head@head
chest $Collar@collar $Shldr@shoulder $ForeArm@elbow $Hand@wrist $Carpal1@palm $Index1@index1
hip pelvis@loins
pelvis $Thigh@hip $Shin@knee $Foot@ankle $Toe@ball)"},
{"Genesis 3 and 8", "daz", {"l", "r"}, R"(
- hip@pelvis abdomenLower@torso abdomenUpper@belly chestLower@chest chestUpper@ribs neckLower@neck neckUpper@nape head@head lowerJaw@jaw
head $EyelidUpper@chin
head $Eye@eye
chestUpper $Collar@collar $ShldrBend@shoulder $ShldrTwist@biceps $ForearmBend@elbow $ForearmTwist@forearm $Hand@wrist $Thumb1@thumb1
hip pelvis@loins
pelvis $ThighBend@hip $ThighTwist@thigh $Shin@knee $Foot@ankle $Metatarsals@heel $Toe@ball $SmallToe1@toe)"},
{"Genesis 9", "daz", {"l", "r"}, R"(
- hip@pelvis spine1@torso spine2@belly spine3@chest spine4@ribs neck1@neck neck2@nape head@head lowerjaw@jaw
spine4 $_shoulder@collar $_upperarm@shoulder $_forearm@elbow $_hand@wrist $_indexmetacarpal@palm $_index1@index1
$_upperarm $_upperarmtwist1@biceps
hip pelvis@loins
pelvis $_thigh@hip $_shin@knee $_foot@ankle $_toes@ball $_bigtoe1@toe)"},
{"Biped", "biped", {"L", "R"}, R"(
- !Bip01@pelvis Bip01~Pelvis@pelvis Bip01~Spine@torso Bip01~Spine1@chest Bip01~Neck@neck Bip01~Head@head
Bip01~Neck Bip01~$~Clavicle@collar Bip01~$~UpperArm@shoulder Bip01~$~Forearm@elbow Bip01~$~Hand@wrist
Bip01~$~UpperArm Bip01~$~ForeTwist@forearm
Bip01~$~Hand Bip01~$~Finger0@thumb1 Bip01~$~Finger01@thumb2 Bip01~$~Finger02@thumb3
Bip01~$~Hand Bip01~$~Finger1@index1 Bip01~$~Finger11@index2 Bip01~$~Finger12@index3 !Bip01~$~Finger1Nub@tip
Bip01~Spine Bip01~$~Thigh@hip Bip01~$~Calf@knee Bip01~$~Foot@ankle Bip01~$~Toe0@ball)"},
{"Bento", "bento", {"Left", "Right"}, R"(
- mPelvis@pelvis mTorso@torso mChest@chest mNeck@neck mHead@head mFaceJaw@jaw
mPelvis mTail1@tail
mTorso BELLY@volume
mChest mCollar$@collar mShoulder$@shoulder mElbow$@elbow mWrist$@wrist mHandIndex1$@index1
mPelvis mHip$@hip mKnee$@knee mAnkle$@ankle mFoot$@ball)"},
{"A skeleton for each mesh", "mixamo", {"left", "right"}, R"(
- hips@pelvis spine@torso spine1@chest head@head
spine1 $arm@shoulder $forearm@elbow $hand@wrist $index1@index1 $index2@index2
hips $upleg@hip $leg@knee $foot@ankle
- b:hips@pelvis b:spine@torso b:spine1@chest b:head@head
b:spine1 b:$arm@shoulder b:$forearm@elbow b:$hand@wrist b:$index1@index1 b:$index2@index2)"},
{"Numbered limbs", "unknown", {"L", "R"}, R"(
- torso_1@pelvis torso_2@torso torso_3@chest neck_1@neck neck_2@head
torso_3 arm_$_3@shoulder arm_$_2@elbow arm_$_1@wrist
torso_1 leg_$_1@hip leg_$_2@knee leg_$_3@ankle leg_$_4@ball)"},
});

/// Names that say nothing.
inline constexpr RigFamily nameless_family{"Nameless", "unknown", {"a", "b"}, R"(
- n1@pelvis n2@torso n3@chest n4@neck n5@head
n3 $1@collar $2@shoulder $3@elbow $4@wrist $5@thumb1 $6@thumb2 $7@thumb3
n1 $8@hip $9@knee $10@ankle)"};
// clang-format on

}  // namespace meshsmith::testing
