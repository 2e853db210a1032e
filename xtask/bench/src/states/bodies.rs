//! Rigid bodies: many small structs that are nearly all floats, and hardly compress.

use anyhow::Result;
use fastrand::Rng;
use savefile::prelude::Savefile;
use savestone_migrate::{record, unchanged};
use serde::{Deserialize, Serialize};

use super::{Workload, count};

const JSON_BYTES_PER_BODY: f64 = 188.0;

pub struct Bodies;

#[record(kind = "scene")]
#[derive(Serialize, Deserialize, Savefile, bitcode::Encode, bitcode::Decode, Clone, PartialEq)]
pub struct Scene {
    bodies: Vec<Body>,
}

#[record(kind = "body")]
#[derive(Serialize, Deserialize, Savefile, bitcode::Encode, bitcode::Decode, Clone, PartialEq)]
struct Body {
    id: u32,
    position: [f32; 3],
    rotation: [f32; 4],
    velocity: [f32; 3],
    mass: f32,
    target: Option<u32>,
}

#[record(kind = "scene", version = 2, steps = [unchanged])]
#[derive(Serialize, Deserialize, PartialEq)]
pub struct NewerScene {
    bodies: Vec<NewerBody>,
}

#[record(kind = "body", version = 2, steps = [|body| body.insert("asleep", false)])]
#[derive(Serialize, Deserialize, PartialEq)]
struct NewerBody {
    id: u32,
    position: [f32; 3],
    rotation: [f32; 4],
    velocity: [f32; 3],
    mass: f32,
    target: Option<u32>,
    asleep: bool,
}

impl Workload for Bodies {
    const NAME: &str = "bodies";

    type State = Scene;
    type Older = Scene;
    type Newer = NewerScene;

    fn state(megabytes: f64) -> Scene {
        fn within<const N: usize>(random: &mut Rng, limit: f64) -> [f32; N] {
            std::array::from_fn(|_| ((random.f64() * 2.0 - 1.0) * limit) as f32)
        }
        let (count, mut random) = (count(megabytes, JSON_BYTES_PER_BODY), Rng::with_seed(0));
        let body = |id| Body {
            id,
            position: within(&mut random, 1000.0),
            rotation: within(&mut random, 1.0),
            velocity: within(&mut random, 10.0),
            mass: 1.0 + random.f32() * 99.0,
            target: (random.u8(..4) == 0).then(|| random.u32(..count)),
        };
        Scene { bodies: (0..count).map(body).collect() }
    }

    fn older(state: &Scene) -> Result<Scene> {
        Ok(state.clone())
    }

    fn later(mut state: Scene) -> Result<Scene> {
        for body in state.bodies.iter_mut().step_by(100) {
            body.position = std::array::from_fn(|axis| body.position[axis] + body.velocity[axis]);
        }
        Ok(state)
    }
}
