//! Gives a scene file's faction names their numbers.

use throng::Faction;

use super::values::Value;
use crate::error::{SceneError, suggest};
use crate::scene::SceneFaction;

/// The faction of an agent that names none.
const DEFAULT: &str = "default";

pub(super) struct Factions<'a> {
    list: Vec<SceneFaction>,
    /// With a `[factions]` table, a name that it does not mention is taken for a slip.
    closed: bool,
    /// Names in `wants_to_see` that have no entry and no agent so far.
    unconfirmed: Vec<(Faction, Value<'a>)>,
}

impl<'a> Factions<'a> {
    pub fn read(table: Option<Value<'a>>) -> Result<Self, SceneError> {
        let entries = table.map_or(Ok(Vec::new()), |table| table.entries())?;
        let mut factions = Self { list: Vec::new(), closed: !entries.is_empty(), unconfirmed: Vec::new() };
        for entry in &entries {
            factions.number(entry.key, entry)?;
        }
        for (observer, entry) in entries.iter().enumerate() {
            let Some(wanted) = entry.table(&["wants_to_see"])?.get("wants_to_see") else { continue };
            for name in wanted.list("a list of faction names")? {
                let target = factions.number(name.text()?, &name)?;
                factions.list[observer].wants_to_see.push(target);
                if target.index() >= entries.len() {
                    factions.unconfirmed.push((target, name));
                }
            }
        }
        Ok(factions)
    }

    /// The faction of an `[[agent]]` or `[[crowd]]`.
    pub fn of(&mut self, agent: Value<'_>) -> Result<Faction, SceneError> {
        let value = agent.get("faction");
        let name = value.map_or(Ok(DEFAULT), |value| value.text())?;
        let value = value.unwrap_or(agent);
        if self.closed && name != DEFAULT && self.list.iter().all(|faction| faction.name != name) {
            return Err(self.unknown(name, &value));
        }
        let faction = self.number(name, &value)?;
        self.unconfirmed.retain(|&(wanted, _)| wanted != faction);
        Ok(faction)
    }

    pub fn finish(self) -> Result<Vec<SceneFaction>, SceneError> {
        match self.unconfirmed.first() {
            Some((faction, value)) => Err(self.unknown(&self.list[faction.index()].name, value)),
            None => Ok(self.list),
        }
    }

    fn unknown(&self, name: &str, value: &Value<'_>) -> SceneError {
        let others = self.list.iter().map(|faction| faction.name.as_str()).filter(|&other| other != name);
        value.error(format_args!(
            "`{}` is not in `[factions]`; {}",
            name.escape_debug(),
            suggest(name, others)
        ))
    }

    fn number(&mut self, name: &str, value: &Value<'_>) -> Result<Faction, SceneError> {
        let number = self.list.iter().position(|faction| faction.name == name).unwrap_or(self.list.len());
        if number == Faction::COUNT {
            return Err(value.error(format_args!("more than the limit of {} factions", Faction::COUNT)));
        }
        if number == self.list.len() {
            self.list.push(SceneFaction { name: name.to_owned(), wants_to_see: Vec::new() });
        }
        Ok(Faction(number as u8))
    }
}
