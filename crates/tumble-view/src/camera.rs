//! Where a picture is taken from.

use crate::Error;
use crate::framing::{Grid, upright};
use bytemuck::{Pod, Zeroable};
use std::f32::consts::{FRAC_PI_2, PI};
use tumble::glam::{Mat4, Quat, Vec2, Vec3, Vec4, vec2, vec3, vec4};
use tumble::internal::look;
use tumble::{BodyHandle, Scene, Settings};

/// The near plane, as in `fluid.wgsl`, and half the side of the square that has shadows, in distances to the target.
const NEAR: f32 = 0.01;
const SHADOW_REACH: f32 = 1.0;
/// The picture is this much larger than what it frames.
const MARGIN: f32 = 1.15;
/// What is left of a planar scene's depth, so that its prisms look flat.
const PLANAR_DEPTH: f32 = 0.01;

/// It looks at a target from a distance, and up is against the scene's gravity. What is unset frames the scene as it
/// starts. Angles are in radians. Each optional field has a method of the same name that sets it.
///
/// ```
/// let from_above = tumble_view::Camera::new(640, 480).elevation(1.5).distance(10.);
/// assert_eq!((from_above.distance, from_above.target), (Some(10.), None));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Camera {
    /// In pixels.
    pub width: u32,
    /// In pixels.
    pub height: u32,
    /// A body, from whose position the target then counts; in the first environment that is drawn.
    pub follow: Option<BodyHandle>,
    /// The point in the middle of the picture.
    pub target: Option<Vec3>,
    /// From the camera to that point.
    pub distance: Option<f32>,
    /// About the up axis. At 0, X runs to the right.
    pub azimuth: Option<f32>,
    /// Above the level, up to a quarter turn either way.
    pub elevation: Option<f32>,
    /// The vertical one. Unset, it is 0.7.
    pub field_of_view: Option<f32>,
}

/// A camera with nothing left unset. Positions in it count from the followed body, if there is one.
#[derive(Clone, Copy)]
pub(crate) struct Shot {
    pub target: Vec3,
    pub distance: f32,
    pub azimuth: f32,
    #[cfg_attr(not(feature = "window"), expect(dead_code))]
    pub elevation: f32,
    /// Right, up and back, as the picture has them.
    pub axes: [Vec3; 3],
    /// Half the picture's width and height at a distance of 1.
    pub spread: Vec2,
    /// How the sky and the sun are turned.
    pub turn: Quat,
}

/// `View` in `draw.wgsl`. Its matrices and the eye count from the target, so that a far scene keeps its precision.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct View {
    /// The followed body's position is copied over these first bytes on the device.
    anchor: Vec4,
    aim: Vec3,
    depth_share: f32,
    projection: Mat4,
    shadow_projection: Mat4,
    eye: Vec3,
    distance: f32,
    sun: Vec3,
    tile: f32,
    up: Vec3,
    pub fluid_radius: f32,
    right_edge: Vec3,
    pub places: u32,
    top_edge: Vec3,
    light_count: u32,
    across: Vec3,
    columns: u32,
    down: Vec3,
    env_count: u32,
    middle: Vec3,
    pub encodes_srgb: u32,
    zenith: Vec3,
    ambient: f32,
    nadir: Vec3,
    caster: u32,
}

macro_rules! setters {
    ($($field:ident: $type:ty),*) => {$(
        #[doc = concat!("Sets `", stringify!($field), "`.")]
        #[must_use]
        pub fn $field(mut self, $field: $type) -> Self {
            self.$field = Some($field);
            self
        }
    )*};
}

/// From the world to axes whose Z is `back`.
fn facing(back: Vec3, right: Vec3) -> Mat4 {
    Mat4::from_cols(right.extend(0.0), back.cross(right).extend(0.0), back.extend(0.0), Vec4::W).transpose()
}

impl Camera {
    /// One that frames the scene in a picture of this size.
    pub fn new(width: u32, height: u32) -> Self {
        let (follow, target, distance, azimuth, elevation, field_of_view) = Default::default();
        Self { width, height, follow, target, distance, azimuth, elevation, field_of_view }
    }

    setters!(follow: BodyHandle, target: Vec3, distance: f32, azimuth: f32, elevation: f32, field_of_view: f32);

    pub(crate) fn check(&self, longest_side: u32) -> Result<(), Error> {
        let sides = [("width", self.width), ("height", self.height)];
        let sides = sides.map(|(field, side)| (field, Some(side as f32), 1.0, longest_side as f32));
        let target = self.target.unwrap_or_default().to_array().map(|along| ("target", Some(along), -1e9, 1e9));
        let others = [
            ("distance", self.distance, 1e-9, 1e9),
            ("azimuth", self.azimuth, -1e9, 1e9),
            ("elevation", self.elevation, -FRAC_PI_2, FRAC_PI_2),
            ("field_of_view", self.field_of_view, 0.001, 3.0),
        ];
        for (field, value, least, most) in sides.into_iter().chain(target).chain(others) {
            if let Some(value) = value.filter(|value| !(least..=most).contains(value)) {
                return Err(Error::invalid(field, value, format!("it must be from {least} to {most}")));
            }
        }
        Ok(())
    }

    pub(crate) fn shot(&self, settings: &Settings, grid: &Grid) -> Shot {
        let usual = match grid.count {
            _ if settings.planar => (0.0, 0.0),
            1 => (0.5, 0.35),
            _ => (0.3, 0.6),
        };
        let (azimuth, elevation) = (self.azimuth.unwrap_or(usual.0), self.elevation.unwrap_or(usual.1));
        let (back, right) = bearing(settings, azimuth, elevation);
        let axes = [right, back.cross(right), back];
        let spread = (0.5 * self.field_of_view.unwrap_or(0.7)).tan() * vec2(self.width as f32 / self.height as f32, 1.);
        let (middle, corners) = if self.follow.is_some() { grid.first() } else { grid.whole() };
        let fitting = |corner: Vec3| {
            let [x, y, z] = axes.map(|axis| axis.dot(corner - middle));
            z + MARGIN * (vec2(x, y).abs() / spread).max_element()
        };
        Shot {
            target: self.target.unwrap_or(if self.follow.is_some() { Vec3::ZERO } else { middle }),
            distance: self.distance.unwrap_or(corners.into_iter().map(fitting).fold(0.0, f32::max)),
            azimuth,
            elevation,
            axes,
            spread,
            turn: Quat::IDENTITY,
        }
    }
}

/// The way back from the target, and the way to the right.
fn bearing(settings: &Settings, azimuth: f32, elevation: f32) -> (Vec3, Vec3) {
    let turn = upright(settings) * Quat::from_rotation_y(azimuth);
    (turn * vec3(0.0, elevation.sin(), elevation.cos()), turn * Vec3::X)
}

impl Shot {
    /// In the world, if it is given in a frame with this pose.
    pub fn carried(self, (origin, turn): (Vec3, Quat)) -> Self {
        Self { target: origin + turn * self.target, axes: self.axes.map(|axis| turn * axis), turn, ..self }
    }

    pub fn view(&self, scene: &Scene, grid: &Grid) -> View {
        let (settings, sky) = (&scene.settings, scene.sky);
        let Self { distance, spread, axes: [right, top, back], .. } = *self;
        let (sun, across_sun) = bearing(settings, self.azimuth - 0.7, if settings.planar { 0.4 } else { PI / 3.5 });
        // One light casts shadows, along its own direction.
        let lights = &scene.lights[..scene.lights.len().min(look::MOST_LIGHTS as usize)];
        let caster = lights.iter().position(|own| own.shadows);
        let (sun, across_sun) = caster.map_or((self.turn * sun, self.turn * across_sun), |place| {
            let carrier = lights[place].body.filter(|_| lights[place].turns).and_then(|body| scene.body(body).ok());
            let back = -(carrier.map_or(Quat::IDENTITY, |own| own.rotation) * lights[place].direction).normalize();
            (back, back.any_orthonormal_vector())
        });
        // Depth falls from 1 at the near plane to 0 at infinity.
        let lens = Mat4::from_cols(Vec4::X / spread.x, Vec4::Y / spread.y, Vec4::NEG_W, Vec4::Z * NEAR * distance);
        let scale = (SHADOW_REACH * distance).recip();
        let sunlight = Mat4::from_cols(Vec4::X * scale, Vec4::Y * scale, Vec4::Z * scale / 8.0, vec4(0., 0., 0.5, 1.));
        View {
            aim: self.target,
            depth_share: if settings.planar { PLANAR_DEPTH } else { 1.0 },
            projection: lens * facing(back, right) * Mat4::from_translation(-distance * back),
            shadow_projection: sunlight * facing(sun, across_sun),
            eye: distance * back,
            distance,
            sun,
            tile: 10f32.powf((0.3 * distance).log10().round()),
            up: self.turn * upright(settings) * Vec3::Y,
            right_edge: spread.x * right,
            top_edge: spread.y * top,
            across: grid.across,
            columns: grid.columns,
            down: grid.down,
            env_count: grid.count,
            middle: grid.first().0,
            light_count: lights.len() as u32,
            caster: caster.map_or(u32::MAX, |place| place as u32),
            zenith: Vec3::from_slice(&sky.zenith),
            nadir: Vec3::from_slice(&sky.nadir),
            ambient: sky.ambient,
            ..View::default()
        }
    }
}
