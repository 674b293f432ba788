//! The page's replay view.

fn main() {
    leptos::mount::mount_to_body(ratelab::ui::replay_view);
}
