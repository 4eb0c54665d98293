//! A tournament among inputs, each known by the first word of its next key.
//!
//! Node 0 holds the winner. Node n holds the loser of the match between the winners below it, at
//! 2n and 2n + 1. Input i enters at k + i. With five inputs:
//!
//! ```text
//!            1
//!       2         3
//!    4    i0    i1  i2
//!  i3 i4
//! ```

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
