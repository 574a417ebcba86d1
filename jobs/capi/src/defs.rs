//! The definitions of an agent and its parts.

use throng::{AgentDef, BodyDef, SightDef, TargetDef, TargetPoints, Vec3};

use crate::convert::{FromC, ToC, convert, mirror_def};
use crate::space::spatial;
use crate::status::{Outcome, invalid};
use crate::types::ThrongVec3;

/// An upright capsule that walks. docs/movement.md gives each field's meaning and range.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct ThrongBodyDef {
    pub radius: f32,
    pub height: f32,
    pub speed: f32,
    /// Negative for the natural one: 10 m/s², or more for a body faster than 5 m/s.
    pub acceleration: f32,
    /// 0 leaves the facing to the host.
    pub turn_degrees_per_second: f32,
    /// Two bodies collide if each has a group that the other lists in `collides_with`.
    pub groups: u16,
    pub collides_with: u16,
    /// The layers of the level and of obstacles that stop it.
    pub layers: u32,
    pub host_moved: bool,
    /// While standing, it steps aside for a walker that is held up, and then goes back.
    pub makes_way: bool,
}

mirror_def!(BodyDef => ThrongBodyDef { radius, height, speed, acceleration, turn_degrees_per_second, groups, collides_with, layers, host_moved, makes_way });

/// Eyes. docs/perception.md gives each field's meaning and range.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct ThrongSightDef {
    pub range: f32,
    /// Negative for a tenth more than `range`.
    pub lose_range: f32,
    /// The full angle.
    pub fov_degrees: f32,
    /// Negative for no limit.
    pub vertical_fov_degrees: f32,
    pub near_radius: f32,
    /// The default, the float just above 1.6, follows the height of the body.
    pub eye_height: f32,
    /// Bit n wants targets of kind n.
    pub kinds: u16,
    pub layers: u32,
    pub memory_seconds: f32,
    pub notice_seconds: f32,
    pub calm_seconds: f32,
    pub hearing: f32,
}

mirror_def!(SightDef => ThrongSightDef {
    range, lose_range, fov_degrees, vertical_fov_degrees, near_radius, eye_height, kinds, layers,
    memory_seconds, notice_seconds, calm_seconds, hearing
});

/// The points at which an agent can be seen, as offsets from its feet. The default, one point at the float just above
/// 1.6, follows the size of the body.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct ThrongTargetPoints {
    pub offsets: [ThrongVec3; 6],
    /// 1 to 6.
    pub count: u32,
}

const POINT_OF_BODY: Vec3 = Vec3::new(0.0, SightDef::EYE_OF_BODY, 0.0);

impl ToC<ThrongTargetPoints> for TargetPoints {
    fn to_c(&self) -> ThrongTargetPoints {
        let mut points = ThrongTargetPoints { count: self.as_slice().len() as u32, ..Default::default() };
        points.offsets.iter_mut().zip(self.as_slice()).for_each(|(out, offset)| *out = offset.to_c());
        if *self == Self::default() {
            points.offsets[0] = POINT_OF_BODY.to_c();
        }
        points
    }
}

impl FromC<ThrongTargetPoints> for TargetPoints {
    fn from_c(points: &ThrongTargetPoints) -> Outcome<Self> {
        let offsets =
            points.offsets.get(..points.count as usize).ok_or_else(|| invalid("`points.count` is over 6"))?;
        let offsets: &[Vec3] = bytemuck::cast_slice(offsets);
        Ok(if offsets == [POINT_OF_BODY] { Self::default() } else { Self::offsets(offsets)? })
    }
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct ThrongTargetDef {
    pub points: ThrongTargetPoints,
    /// Below 16.
    pub kind: u8,
    /// For players: nearer targets never crowd it out.
    pub priority: bool,
}

mirror_def!(TargetDef => ThrongTargetDef { points, kind, priority });

#[derive(Clone, Copy)]
#[repr(C)]
pub struct ThrongAgentDef {
    pub position: ThrongVec3,
    pub facing: ThrongVec3,
    /// Below 64.
    pub faction: u8,
    pub user_data: u64,
    pub has_body: bool,
    pub has_sight: bool,
    pub has_target: bool,
    pub body: ThrongBodyDef,
    pub sight: ThrongSightDef,
    pub target: ThrongTargetDef,
}

spatial!(ThrongAgentDef { position: vector, facing: direction });

convert!(
    AgentDef,
    ThrongAgentDef,
    |def| ThrongAgentDef {
        position: def.position.to_c(),
        facing: def.facing.to_c(),
        faction: def.faction.0,
        user_data: def.user_data,
        has_body: def.body.is_some(),
        has_sight: def.sight.is_some(),
        has_target: def.target.is_some(),
        body: def.body.unwrap_or_default().to_c(),
        sight: def.sight.unwrap_or_default().to_c(),
        target: def.target.unwrap_or_default().to_c(),
    },
    |given| {
        let mut def =
            AgentDef::at(given.position.into()).facing(given.facing.into()).user_data(given.user_data);
        def.faction.0 = given.faction;
        def.body = given.has_body.then(|| BodyDef::from_c(&given.body)).transpose()?;
        def.sight = given.has_sight.then(|| SightDef::from_c(&given.sight)).transpose()?;
        def.target = given.has_target.then(|| TargetDef::from_c(&given.target)).transpose()?;
        def
    }
);

/// An agent with no parts. `body`, `sight` and `target` hold their defaults, ready to be switched on.
#[unsafe(no_mangle)]
pub extern "C" fn throng_agent_def() -> ThrongAgentDef {
    AgentDef::default().to_c()
}
