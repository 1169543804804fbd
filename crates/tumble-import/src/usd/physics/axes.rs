//! What a joint lets move: limits, and PhysX's properties of an axis. A file's angles are in degrees.

use super::Builder;
use super::joints::Kind;
use crate::report::Error;
use crate::usd::prim::Prim;
use glam::{DQuat, DVec3};
use std::f64::consts::PI;
use tumble_scene::{BodyHandle, Joint, JointAxis};

pub const ROWS: [&str; 6] = ["transX", "transY", "transZ", "rotX", "rotY", "rotZ"];
/// A limit that is further away is none.
const FAR: f64 = 1e9;
/// What PhysX's schema gives as `maxJointVelocity` for a joint with no cap.
pub const UNCAPPED: f64 = 1e6;
/// A scene takes no cap of 0, and this one is as good.
const LEAST_SPEED: f64 = 1e-9;

#[derive(Clone, Copy)]
pub struct Freedom {
    /// Three slides, then three angles.
    pub row: usize,
    /// What the joint's schemas are applied under.
    pub name: &'static str,
    /// -1 if the scene's axis runs against the file's.
    pub sign: f64,
    limits: [f64; 2],
}

impl Freedom {
    pub fn is_angle(self) -> bool {
        self.row >= 3
    }

    /// One of the file's units along this axis, in the scene's.
    pub fn unit(self) -> f64 {
        self.sign * if self.is_angle() { PI / 180.0 } else { 1.0 }
    }

    /// In the scene's units and direction.
    pub fn scene_limits(self) -> [f32; 2] {
        let [a, b] = self.limits.map(|limit| (limit * self.unit()) as f32);
        [a.min(b), a.max(b)]
    }
}

fn limits(prim: Prim, low: &str, high: &str) -> Result<[f64; 2], Error> {
    let read = |name, none| Ok::<_, Error>(prim.number(name)?.filter(|limit| limit.abs() < FAR).unwrap_or(none));
    Ok([read(low, f64::NEG_INFINITY)?, read(high, f64::INFINITY)?])
}

/// A low limit above the high one locks an axis.
pub fn freedoms(prim: Prim, kind: Kind) -> Result<Vec<Freedom>, Error> {
    let free = |row| Freedom { row, name: ROWS[row], sign: 1.0, limits: [f64::NEG_INFINITY, f64::INFINITY] };
    let single = |row, name| {
        let [low, high] = limits(prim, "physics:lowerLimit", "physics:upperLimit")?;
        Ok(vec![Freedom { name, limits: if low > high { [0.0; 2] } else { [low, high] }, ..free(row) }])
    };
    match kind {
        Kind::Fixed | Kind::Distance => Ok(Vec::new()),
        Kind::Revolute => single(3, "angular"),
        Kind::Prismatic => single(0, "linear"),
        Kind::Spherical => Ok((3..6).map(free).collect()),
        Kind::SixAxis => {
            let mut freedoms = Vec::new();
            for (row, name) in ROWS.into_iter().enumerate() {
                let [low, high] = ["low", "high"].map(|side| format!("limit:{name}:physics:{side}"));
                let is_limited = prim.instances("PhysicsLimitAPI").any(|instance| instance == name);
                match if is_limited { limits(prim, &low, &high)? } else { free(row).limits } {
                    [low, high] if low > high => {
                        let on_this_row = |property: &&str| property.split(':').nth(1) == Some(name);
                        prim.unasked().into_iter().filter(on_this_row).for_each(|property| prim.pass(property));
                    }
                    limits => freedoms.push(Freedom { limits, ..free(row) }),
                }
            }
            Ok(freedoms)
        }
    }
}

/// Swapping a joint's ends reverses its axes. Returns a half turn of both frames that restores two of the three.
pub fn reverse(prim: Prim, freedoms: &mut [Freedom]) -> DQuat {
    let angles = Vec::from_iter(freedoms.iter().filter(|own| own.is_angle()).map(|own| own.row - 3));
    let slides_aside = freedoms.iter().any(|own| !own.is_angle() && angles.iter().any(|&about| about != own.row));
    if angles.len() == 2 || (slides_aside && freedoms.len() < 6) {
        prim.warn("", "body1 must be the parent here, so the joint's axes are taken in that body's frame");
    }
    let kept = (0..3).rev().find(|&axis| freedoms.iter().all(|own| own.row % 3 != axis)).unwrap_or(2);
    freedoms.iter_mut().filter(|own| own.row % 3 == kept).for_each(|own| own.sign = -1.0);
    DQuat::from_vec4(DVec3::AXES[kept].extend(0.0))
}

/// A negative angle is no limit.
pub fn limit_swing(prim: Prim, joint: &mut Joint) -> Result<(), Error> {
    let read = |name| {
        let degrees = prim.number(name)?.filter(|degrees| (0.0..180.0).contains(degrees));
        Ok::<_, Error>(degrees.map(|degrees| degrees.to_radians() as f32))
    };
    // A swing towards Y is one about Z.
    let angles = [read("physics:coneAngle1Limit")?, read("physics:coneAngle0Limit")?];
    match angles {
        [Some(first), Some(second)] if first == second && first > 0.0 => {
            joint.cone = Some(first);
            return Ok(());
        }
        [Some(first), Some(second)] if first * second > 0.0 => {
            prim.warn("physics:coneAngle0Limit", "its cone is elliptical; each of the two swings is limited by itself");
        }
        [Some(_), None] | [None, Some(_)] => {
            prim.warn("", "it has one cone angle, which limits its own swing; PhysX ignores one without the other");
        }
        _ => {}
    }
    for (axis, angle) in joint.axes[1..].iter_mut().zip(angles) {
        axis.limits = angle.map_or(axis.limits, |angle| [-angle, angle]);
    }
    Ok(())
}

/// A negative distance is no limit.
pub fn distance(prim: Prim, parent: Option<BodyHandle>, child: BodyHandle, kilograms: f64) -> Result<Joint, Error> {
    let read = |name| {
        Ok::<_, Error>(prim.number(name)?.filter(|length| (0.0..FAR).contains(length)).map(|length| length as f32))
    };
    let gain = |field| {
        Ok::<_, Error>((prim.number_or(&format!("physxPhysicsDistanceJoint:{field}"), 0.0)? * kilograms) as f32)
    };
    let (stiffness, damping) = (gain("springStiffness")?, gain("springDamping")?);
    Ok(match (read("physics:minDistance")?, read("physics:maxDistance")?) {
        (Some(least), Some(most))
            if least == most && prim.flag("physxPhysicsDistanceJoint:springEnabled", false)? =>
        {
            Joint::spring(parent, child, most, stiffness, damping)
        }
        (Some(least), Some(most)) if most > 0.0 => Joint::distance(parent, child, most).limits(least, most),
        (None, Some(most)) if most > 0.0 => Joint::rope(parent, child, most),
        (least, most) => Joint::spring(parent, child, 0.0, 0.0, 0.0)
            .limits(least.unwrap_or(f32::NEG_INFINITY), most.unwrap_or(f32::INFINITY)),
    })
}

impl Builder<'_> {
    /// Without its motor.
    pub fn axis(&self, prim: Prim, freedom: &Freedom) -> Result<JointAxis, Error> {
        let ([low, high], name) = (freedom.scene_limits(), freedom.name);
        let amount = |name: &str| Ok::<_, Error>(prim.positive(name)?.map(|amount| amount * self.kilograms));
        let own = |field| amount(&format!("physxJointAxis:{name}:{field}"));
        let (friction, at_rest) = (own("dynamicFrictionEffort")?.unwrap_or(0.0), own("staticFrictionEffort")?);
        if at_rest.is_some_and(|at_rest| at_rest > friction) {
            let property = format!("physxJointAxis:{name}:staticFrictionEffort");
            prim.warn(&property, format!("{property} is above the dynamic friction, which acts at rest too"));
        }
        Ok(JointAxis::new()
            .limits(low, high)
            .max_speed(self.max_speed(prim, freedom)?)
            .armature(own("armature")?.or(amount("physxJoint:armature")?).unwrap_or(0.0) as f32)
            .friction(friction as f32)
            .damping((own("viscousFrictionCoefficient")?.unwrap_or(0.0) / freedom.unit().abs()) as f32))
    }

    fn max_speed(&self, prim: Prim, freedom: &Freedom) -> Result<f32, Error> {
        let own = prim.amount(&format!("physxJointAxis:{}:maxJointVelocity", freedom.name))?;
        let given = own.or(prim.amount("physxJoint:maxJointVelocity")?).filter(|&given| given != UNCAPPED);
        let speed = given.map(|given| given * freedom.unit().abs()).filter(|&speed| speed < FAR);
        Ok(speed.map_or(f64::INFINITY, |speed| speed.max(LEAST_SPEED)) as f32)
    }
}
