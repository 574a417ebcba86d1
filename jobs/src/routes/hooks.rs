//! What routes do between frames.

use glam::Vec3;
use throng_kernels::KernelTable;
use throng_runtime::Store;

use super::Routes;
use super::route::Marks;
use crate::base::{AgentId, Capacity, Columns, Error, Loading, Overflow, Stage};

impl Stage for Routes {
    fn created(&self, store: &mut Store) {
        store.get_mut(self.state.costs)[0].fill(1.0);
    }

    fn despawning(&self, store: &mut Store, row: usize) {
        self.forget(store, self.agents.ids(store)[row]);
    }

    fn moved(&self, store: &mut Store, _: &KernelTable, row: usize, _: Vec3) {
        let agent = self.agents.ids(store)[row];
        if let Some(&(mut route)) =
            self.route(store, agent).filter(|route| route.follows() || !self.has_arrived(store, route))
        {
            route.marks = (route.marks - Marks::ARRIVED) | Marks::LOST;
            route.region = 0;
            self.put(store, route, true);
        }
    }

    fn shift_origin(&self, store: &mut Store, origin: Vec3) {
        for route in store.get_mut(self.state.routes).iter_mut().filter(|route| route.agent != AgentId::NONE)
        {
            route.key.point -= if route.follows() { Vec3::ZERO } else { origin };
            route.aimed_at -= origin;
            route.crossing.from -= origin;
            route.crossing.to -= origin;
        }
        let fields = store.get_mut(self.state.fields).iter_mut();
        fields
            .filter(|field| field.is_live() && field.key.target == AgentId::NONE)
            .for_each(|field| field.key.point -= origin);
    }

    fn cleared(&self, store: &mut Store) {
        self.mesh_changed(store);
    }

    fn save(&self, store: &Store, columns: &mut Columns) {
        self.save_rows(store, columns);
    }

    fn room_to_load(&self, columns: &Columns, capacity: &mut Capacity) -> Result<(), Error> {
        Self::room_for_rows(columns, capacity);
        Ok(())
    }

    fn load(&self, store: &mut Store, loading: &mut Loading<'_>) -> Result<(), Error> {
        self.load_rows(store, loading)
    }

    fn validate(&self, store: &Store) -> Result<(), Error> {
        self.check_invariants(store)
    }

    fn counters(&self, store: &Store, stamp: u64, report: &mut dyn FnMut(&'static str, f64)) {
        self.report_counters(store, stamp, report);
    }

    fn overflows(&self, store: &Store, _: u64, report: &mut dyn FnMut(Overflow)) {
        self.report_overflows(store, report);
    }
}
