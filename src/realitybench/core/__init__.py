"""What every suite shares. Nothing here knows about a particular suite."""
