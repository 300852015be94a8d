//! How two games that can't play together are related, as far as their names and contents show.

use contra_machine::NameTags;
use contra_netplay::wire::GameInfo;

/// How another player's game is related to this one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GameRelation {
    /// The same title, with changes.
    OtherRevision,
    /// The same title, as it was sold elsewhere.
    OtherRegion,
    /// Nothing shows that they are related.
    Unknown,
}

pub(crate) fn between(ours: &GameInfo, theirs: &GameInfo) -> GameRelation {
    let NameTags { title: our_name, places: our_places, .. } = NameTags::parse(ours.title.as_str());
    let NameTags { title: their_name, places: their_places, .. } = NameTags::parse(theirs.title.as_str());
    let parts =
        || ours.chunk_hashes.iter().zip(&theirs.chunk_hashes).filter(|(ours, theirs)| **ours != 0 || **theirs != 0);
    let equal_parts = parts().filter(|(ours, theirs)| ours == theirs).count();
    let is_alike = equal_parts > 0 && 2 * equal_parts >= parts().count();
    let places_differ = !our_places.is_empty() && !their_places.is_empty() && our_places != their_places;
    if !is_alike && (our_name.is_empty() || our_name != their_name) {
        GameRelation::Unknown
    } else if places_differ || ours.region != theirs.region {
        GameRelation::OtherRegion
    } else {
        GameRelation::OtherRevision
    }
}

#[cfg(test)]
mod tests {
    use super::{GameRelation::*, *};

    #[test]
    fn names_and_contents_each_show_a_relation() {
        let game = |title: &str, chunk_hashes: [u16; 4]| GameInfo {
            title: title.to_owned().into(),
            chunk_hashes: chunk_hashes.into(),
            ..GameInfo::default()
        };
        let ours = game("Ice Hockey (USA)", [1, 2, 3, 0]);
        for (title, chunk_hashes, relation) in [
            ("ice_hockey (U) (Rev A) [!]", [5, 6, 7, 0], OtherRevision),
            ("Ice Hockey (Japan)", [5, 6, 7, 0], OtherRegion),
            ("Ice Hockey (1988)(Nintendo)(EU)", [5, 6, 7, 0], OtherRegion),
            ("download", [1, 2, 7, 0], OtherRevision),
            ("Hockey sur glace (F)", [1, 2, 7, 0], OtherRegion),
            ("Ice Hockey 2 (USA)", [1, 6, 7, 0], Unknown),
            ("", [0; 4], Unknown),
        ] {
            assert_eq!(between(&ours, &game(title, chunk_hashes)), relation, "{title}");
        }
        assert_eq!(between(&ours, &GameInfo { region: "Pal".to_owned().into(), ..ours.clone() }), OtherRegion);
    }
}
