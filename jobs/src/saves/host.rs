//! Loads the host's own buffers, by name.

use throng_runtime::{BufferInfo, Role, Store, Table};

use crate::base::Loading;

/// Fills the buffers from `first` on, which are the host's, once the agents are loaded. What the save lacks stays
/// zero. A buffer that has become shorter or narrower keeps the start of it, or of each row.
pub(crate) fn load_host_buffers(store: &mut Store, first: usize, agents: Table, loading: &mut Loading<'_>) {
    for saved in &loading.columns.host {
        let size = saved.element_size as usize;
        let info = store.layout().buffers()[first..].iter().find(|info| info.name() == saved.name);
        let rows = match info.filter(|info| info.element_size() == size).map(BufferInfo::role) {
            Some(Role::Column) => Some(store.rows(agents).max(1)),
            Some(Role::State) => Some(1),
            _ => None,
        };
        let mut kept = 0;
        if let Some(rows) = rows.filter(|rows| saved.bytes.len().is_multiple_of(rows * size))
            && let Some(buffer) = store.find::<u8>(&saved.name)
        {
            let bytes = store.get_mut(buffer);
            let [width, saved_width] = [bytes.len(), saved.bytes.len()].map(|len| len / rows);
            let shared = width.min(saved_width);
            for row in 0..rows {
                bytes[row * width..][..shared].copy_from_slice(&saved.bytes[row * saved_width..][..shared]);
            }
            kept = rows * shared;
        }
        loading.report.add((saved.bytes.len() - kept) / size, &saved.name, "set of host buffers");
    }
}
