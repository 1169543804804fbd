//! A row for each time, environment and body.

use super::Format;
use std::io::{self, BufWriter, Write};
use tumble::{BodyHandle, State};

pub struct Csv<W: Write> {
    /// With their names as CSV fields.
    bodies: Vec<(BodyHandle, String)>,
    out: BufWriter<W>,
}

impl<W: Write> Csv<W> {
    pub fn new(mut bodies: Vec<(BodyHandle, String)>, out: W) -> io::Result<Self> {
        for (_, name) in bodies.iter_mut().filter(|(_, name)| name.contains([',', '"', '\n', '\r'])) {
            *name = format!("\"{}\"", name.replace('"', "\"\""));
        }
        let mut out = BufWriter::new(out);
        writeln!(out, "time,env,body,x,y,z,qx,qy,qz,qw,vx,vy,vz,wx,wy,wz")?;
        Ok(Self { bodies, out })
    }
}

impl<W: Write> Format for Csv<W> {
    fn record(&mut self, time: f32, state: &State) -> anyhow::Result<()> {
        let out = &mut self.out;
        for &env in state.envs() {
            for (handle, name) in &self.bodies {
                let body = state.body(env, *handle)?;
                // `Debug` prints the shortest digits that read back as the same f32.
                write!(out, "{time:?},{env},{name}")?;
                for value in super::fields(&body).into_iter().flatten() {
                    write!(out, ",{value:?}")?;
                }
                writeln!(out)?;
            }
        }
        Ok(())
    }

    fn finish(&mut self) -> anyhow::Result<()> {
        Ok(self.out.flush()?)
    }
}
