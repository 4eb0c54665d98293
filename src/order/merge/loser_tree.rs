//! A tournament among inputs, each known by the first word of its next key.
//!
//! Each match keeps its loser and sends its winner up, and node 0 holds the overall winner. Node n
//! is the match between 2n and 2n + 1, and input i of k enters at k + i. Here are five inputs whose
//! next words are 30, 50, 20, 10 and 40:
//!
//! ```text
//!                  0: i3 (10)
//!                      |
//!                  1: i2 (20)
//!                 /          \
//!        2: i0 (30)          3: i1 (50)
//!         /      \            /      \
//!   4: i4 (40)    i0        i1        i2
//!     /    \
//!   i3      i4
//! ```
//!
//! When i3 moves on, its new word meets only the losers on its way up, at nodes 4, 2 and 1.

use std::hint::select_unpredictable;

#[derive(Clone, Copy, Default)]
pub struct Player {
    pub word: u64,
    pub input: usize,
}

#[derive(Default)]
pub struct LoserTree {
    nodes: Vec<Player>,
    winners: Vec<Player>,
}

impl LoserTree {
    /// `wins_tie` decides between two players with the same word. There must be a player.
    pub fn start(
        &mut self,
        players: impl ExactSizeIterator<Item = Player>,
        wins_tie: impl Fn(Player, Player) -> bool,
    ) {
        let count = players.len();
        self.nodes.resize(count, Player::default());
        self.winners.resize(count, Player::default());
        self.winners.extend(players);
        for node in (1..count).rev() {
            let (left, right) = (self.winners[2 * node], self.winners[2 * node + 1]);
            (self.winners[node], self.nodes[node]) = play(left, right, &wins_tie);
        }
        self.nodes[0] = self.winners[1];
    }

    #[inline(always)]
    pub fn winner(&self) -> Player {
        self.nodes[0]
    }

    /// The winner's input has moved on to `player`. Returns the new winner.
    #[inline(always)]
    pub fn replay(
        &mut self,
        mut player: Player,
        wins_tie: impl Fn(Player, Player) -> bool,
    ) -> Player {
        let nodes = &mut self.nodes[..];
        let mut node = (nodes.len() + player.input) / 2;
        while node > 0 {
            (player, nodes[node]) = play(player, nodes[node], &wins_tie);
            node /= 2;
        }
        nodes[0] = player;
        player
    }
}

/// The winner, then the loser. Which is which cannot be predicted, so there is no branch on it.
#[inline(always)]
fn play(
    one: Player,
    other: Player,
    wins_tie: &impl Fn(Player, Player) -> bool,
) -> (Player, Player) {
    let wins = if one.word == other.word { wins_tie(one, other) } else { one.word < other.word };
    let pick = |first: Player, second: Player| Player {
        word: select_unpredictable(wins, first.word, second.word),
        input: select_unpredictable(wins, first.input, second.input),
    };
    (pick(one, other), pick(other, one))
}
