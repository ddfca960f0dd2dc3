//! Sending a datagram in two halves, where a session has no room for all of it.
//!
//! QUIC needs datagrams of 1,200 bytes, and a session's may be as short as 1,024. Each piece begins
//! with a byte: 0 for a whole datagram, and otherwise twice the number of the pair, plus 1 for its
//! second half.

use crate::transport::MAX_DATAGRAM;

const WHOLE: u8 = 0;

/// Pairs are numbered from 1 to this, and then again.
const LAST_PAIR: u8 = 127;

/// Both directions of one session.
#[derive(Default)]
pub(super) struct Halves {
    last_pair_sent: u8,
    /// The latest half that lacks its other, with its first byte.
    waiting: Option<(u8, Vec<u8>)>,
}

impl Halves {
    /// Gives `send` one piece if that fits in `room` bytes, and otherwise two.
    pub fn split(&mut self, datagram: &[u8], room: usize, mut send: impl FnMut(&[u8])) {
        if datagram.len() < room {
            return send(&[&[WHOLE], datagram].concat());
        }
        self.last_pair_sent = self.last_pair_sent % LAST_PAIR + 1;
        let (first, second) = datagram.split_at(datagram.len() / 2);
        send(&[&[2 * self.last_pair_sent], first].concat());
        send(&[&[2 * self.last_pair_sent + 1], second].concat());
    }

    /// Gives `receive` the datagram that `piece` is or completes. A wrong match fails to decrypt.
    pub fn join(&mut self, piece: &[u8], receive: impl FnOnce(&[u8])) {
        let Some((&label, bytes)) = piece.split_first() else {
            return;
        };
        let longest = match label {
            WHOLE => MAX_DATAGRAM,
            _ => MAX_DATAGRAM / 2,
        };
        if bytes.len() > longest {
            return;
        }
        if label == WHOLE {
            return receive(bytes);
        }
        match self.waiting.take_if(|(other, _)| *other == label ^ 1) {
            Some((other, first)) if other < label => receive(&[&first, bytes].concat()),
            Some((_, second)) => receive(&[bytes, &second].concat()),
            None => self.waiting = Some((label, bytes.to_vec())),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn joined(pieces: &[&[u8]]) -> Vec<Vec<u8>> {
        let (mut halves, mut datagrams) = (Halves::default(), Vec::new());
        for piece in pieces {
            halves.join(piece, |datagram| datagrams.push(datagram.to_vec()));
        }
        datagrams
    }

    #[test]
    fn every_length_arrives_in_pieces_that_fit_in_either_order() {
        let mut halves = Halves::default();
        for length in 0..=MAX_DATAGRAM {
            let datagram: Vec<u8> = (0..length).map(|at| (at % 251) as u8).collect();
            let mut pieces = Vec::new();
            halves.split(&datagram, 1024, |piece| pieces.push(piece.to_vec()));
            assert_eq!(pieces.len(), if length < 1024 { 1 } else { 2 });
            assert!(pieces.iter().all(|piece| piece.len() <= 1024));
            let mut pieces: Vec<&[u8]> = pieces.iter().map(Vec::as_slice).collect();
            assert_eq!(joined(&pieces), [&datagram[..]]);
            pieces.reverse();
            assert_eq!(joined(&pieces), [datagram]);
        }
    }

    #[test]
    fn a_lost_half_loses_only_its_own_datagram() {
        let pieces: [&[u8]; 4] = [b"\x02a", b"\x04c", b"\x00x", b"\x05d"];
        assert_eq!(joined(&pieces), [&b"x"[..], b"cd"]);
    }

    #[test]
    fn nothing_longer_than_a_datagram_comes_out() {
        let half = |label| [&[label][..], &[0; MAX_DATAGRAM / 2 + 1]].concat();
        let too_long = [WHOLE; MAX_DATAGRAM + 2];
        assert!(joined(&[&[], &too_long, &half(2), &half(3)]).is_empty());
    }
}
