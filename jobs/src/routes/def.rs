//! The settings of routes.

use crate::base::{Error, settings};

settings! {
    /// How much searching a frame does. A lower budget makes routes later, and never wrong.
    #[derive(Copy)]
    pub struct RoutesDef in "routes." {
        /// Polygons that the searches for lone goals take up in a frame.
        search_budget: u32 = 8192, from 64 to 1000000000;
        /// Polygons that the shared fields take up in a frame, beside the 256 round a goal that has moved.
        field_budget: u32 = 4096, from 64 to 1000000000;
        /// Routes that are looked at in a frame. Each 1,024 agents get an equal share, of 16 to 256.
        aims_per_frame: u32 = 2048, from 16 to 1000000000;
        /// Goals that can have a shared field at once. Each takes 4 bytes a polygon. Others get searches of their own.
        fields: u32 = 16, from 0 to 64;
        /// Seconds for which an obstacle that has moved must stand still before routes go round it.
        settle_seconds: f32 = 0.25, from 0 to 3600 "seconds";
        /// Routes go round the obstacles whose layers share one of these bits.
        obstacle_layers: u32 = u32::MAX;
    }
}

impl RoutesDef {
    pub(super) fn validate(&self) -> Result<(), Error> {
        self.check_ranges()
    }
}
